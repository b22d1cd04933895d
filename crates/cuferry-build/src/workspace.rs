//! Gives the GPU's build the same dependencies as the program's native one.
//!
//! Only the program's workspace has a say in those, through its `Cargo.lock` and its `[patch]`. A device
//! crate that is no member, such as a library from a registry, is therefore built as the dependency of
//! a *stand-in*: a new workspace with copies of both. Nothing is written into the library's folder.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use cargo_metadata::MetadataCommand;
use toml::{Table, Value, toml};

use crate::error::{Context, Result};
use crate::features::{DEFAULT, Features};
use crate::system::OuterCargo;

#[derive(Debug, Clone, Hash)]
pub struct Workspace {
    root: PathBuf,
}

impl Workspace {
    /// The workspace that `dir` is in, or else the package in `dir` alone.
    pub fn around(dir: &Path) -> Self {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.args(["locate-project", "--workspace", "--message-format=plain"]).current_dir(dir);
        let said = cargo.output().ok().and_then(|output| String::from_utf8(output.stdout).ok());
        let root = said.as_deref().and_then(|manifest| Path::new(manifest.trim_end()).parent());
        Self { root: root.unwrap_or(dir).into() }
    }

    /// The workspace that the running build script is run for. Cargo does not say, so this looks
    /// where cargo was started and then around its output, for a lock file that has this package.
    pub fn of_program(out_dir: &Path) -> Result<Self> {
        let own = env::current_dir().context(|| "cannot find the package's folder")?;
        let name = format!("name = \"{}\"", env::var("CARGO_PKG_NAME").unwrap_or_default());
        let has_this_package = |workspace: &Self| {
            let lock = fs::read_to_string(workspace.lock_file()).unwrap_or_default();
            lock.lines().any(|line| line == name)
        };
        let cargo = OuterCargo::find();
        let places = cargo.project_folder().into_iter().chain([out_dir.into()]);
        let mut workspaces =
            places.filter(|_| !cargo.installs_a_download()).map(|dir| Self::around(&dir));
        Ok(workspaces.find(has_this_package).unwrap_or_else(|| Self::around(&own)))
    }

    pub fn manifest_file(&self) -> PathBuf {
        self.root.join("Cargo.toml")
    }

    pub fn lock_file(&self) -> PathBuf {
        self.root.join("Cargo.lock")
    }

    /// Has `cargo` work on the package of `manifest`, with these features.
    pub fn select(
        &self,
        cargo: &mut Command,
        manifest: &Path,
        features: &Features,
        work_dir: &Path,
    ) -> Result<()> {
        // Cargo finds its configuration, such as a vendor folder, from here.
        cargo.current_dir(&self.root).arg("--manifest-path");
        if self.has_member(manifest) {
            let others = features.iter().filter(|&feature| feature != DEFAULT);
            cargo.arg(manifest).args(others.map(|feature| format!("--features={feature}")));
            cargo.args((!features.contains(DEFAULT)).then_some("--no-default-features"));
        } else {
            let stand_in = self.write_stand_in(manifest, features, work_dir)?;
            cargo.arg(stand_in.join("Cargo.toml")).arg(format!("--package={}", name_in(manifest)?));
        }
        Ok(())
    }

    /// Returns the stand-in's folder. Its own library only links the device crate, as a `cdylib`, which is
    /// the one kind that rust-cuda turns into PTX.
    pub fn write_stand_in(
        &self,
        manifest: &Path,
        features: &Features,
        work_dir: &Path,
    ) -> Result<PathBuf> {
        let has_default = features.contains(DEFAULT);
        let others = Vec::from_iter(features.iter().filter(|&feature| feature != DEFAULT).cloned());
        let path = manifest.with_file_name("").to_string_lossy().into_owned();
        let (name, patch) = (name_in(manifest)?, self.patches()?);
        let stand_in = toml! {
            patch = patch
            [package]
            name = "cuferry-stand-in"
            edition = "2024"
            [lib]
            path = "lib.rs"
            crate-type = ["cdylib"]
            [dependencies]
            device = { package = name, path = path, default-features = has_default, features = others }
            [workspace]
        };
        let mut key = DefaultHasher::new();
        (self, manifest, features).hash(&mut key);
        let dir = work_dir.join(format!("stand-in-{:016x}", key.finish()));
        let write = || {
            fs::create_dir_all(&dir)?;
            fs::write(dir.join("lib.rs"), "use device as _;")?;
            fs::write(dir.join("Cargo.toml"), stand_in.to_string())?;
            fs::read(self.lock_file())
                .map_or(Ok(()), |lock| fs::write(dir.join("Cargo.lock"), lock))
        };
        write().context(|| format!("cannot write to {}", dir.display()))?;
        Ok(dir)
    }

    /// Without a lock file, cargo would write one beside a member.
    fn has_member(&self, manifest: &Path) -> bool {
        let metadata = MetadataCommand::new().manifest_path(self.manifest_file()).no_deps().exec();
        let members = metadata.map(|metadata| metadata.packages).unwrap_or_default();
        let is_it = |file: &Path| dunce::canonicalize(file).is_ok_and(|file| file == manifest);
        self.lock_file().is_file()
            && members.iter().any(|member| is_it(member.manifest_path.as_ref()))
    }

    /// The `[patch]` table, with absolute paths.
    fn patches(&self) -> Result<Value> {
        let mut sources =
            read(&self.manifest_file())?.remove("patch").unwrap_or(Table::new().into());
        for patch in values_of(&mut sources).flat_map(values_of) {
            if let Some(Value::String(path)) = patch.get_mut("path") {
                *path = self.root.join(&*path).to_string_lossy().into();
            }
        }
        Ok(sources)
    }

    /// Cargo's first resolver gives a dependency the same features for the GPU as for build scripts.
    pub fn has_first_resolver(&self) -> bool {
        let Ok(manifest) = read(&self.manifest_file()) else { return false };
        let text = |keys: &[&str]| setting(&manifest, keys)?.as_str();
        let inherits = setting(&manifest, &["package", "edition", "workspace"]).is_some();
        let edition = text(if inherits {
            &["workspace", "package", "edition"]
        } else {
            &["package", "edition"]
        });
        match text(&["workspace", "resolver"]).or(text(&["package", "resolver"])) {
            Some(resolver) => resolver == "1",
            None => matches!(edition, None | Some("2015" | "2018")),
        }
    }
}

fn read(manifest: &Path) -> Result<Table> {
    let cannot_read = || format!("cannot read {}", manifest.display());
    fs::read_to_string(manifest).context(cannot_read)?.parse().context(cannot_read)
}

fn name_in(manifest: &Path) -> Result<String> {
    let manifest = read(manifest)?;
    Ok(setting(&manifest, &["package", "name"]).and_then(Value::as_str).unwrap_or_default().into())
}

fn setting<'a>(manifest: &'a Table, keys: &[&str]) -> Option<&'a Value> {
    keys[1..].iter().try_fold(manifest.get(keys[0])?, |table, key| table.get(key))
}

fn values_of(table: &mut Value) -> impl Iterator<Item = &mut Value> {
    table.as_table_mut().into_iter().flatten().map(|(_, value)| value)
}
