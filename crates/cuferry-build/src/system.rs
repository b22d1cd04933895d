//! All that differs between Linux, macOS and Windows.

use std::env;
use std::path::PathBuf;

/// Whether a file of this name is LLVM's shared library. The name does not always show the version.
pub fn is_llvm(file_name: &str, major: u32) -> bool {
    cfg_select! {
        windows => { ["LLVM-C.dll".into(), format!("LLVM-C-{major}.dll")].contains(&file_name.into()) }
        target_os = "macos" => {
            file_name == "libLLVM.dylib" || file_name.starts_with(&format!("libLLVM.{major}."))
        }
        _ => { file_name.starts_with(&format!("libLLVM.so.{major}.")) }
    }
}

/// Where the usual installers put it, the likeliest to have this version first.
pub fn llvm_folders(major: u32) -> Vec<PathBuf> {
    let under = |variable, folder| env::var_os(variable).map(|top| PathBuf::from(top).join(folder));
    let mut folders = Vec::new();
    cfg_select! {
        windows => {
            let _ = major;
            folders.extend(under("ProgramFiles", r"LLVM\bin"));
        }
        target_os = "macos" => {
            for formula in [format!("llvm@{major}"), "llvm".into()] {
                let homebrew = ["/opt/homebrew", "/usr/local"];
                folders.extend(homebrew.map(|top| format!("{top}/opt/{formula}/lib").into()));
            }
            folders.extend(under("CONDA_PREFIX", "lib"));
        }
        _ => {
            folders.push(format!("/usr/lib/{}-linux-gnu", env::consts::ARCH).into());
            folders.push(format!("/usr/lib/llvm-{major}/lib").into());
            folders.extend(["/usr/lib64".into(), "/usr/lib".into()]);
            folders.extend(under("CONDA_PREFIX", "lib"));
        }
    }
    folders
}

pub fn how_to_get_llvm(major: u32) -> String {
    cfg_select! {
        windows => { format!("run the `win64` installer of LLVM {major}, from the LLVM project's releases") }
        target_os = "macos" => { format!("run `brew install llvm@{major}`") }
        _ => { format!("install the package `libllvm{major}` of your distribution or of conda-forge") }
    }
}

/// Runs `work` with the 8 MiB of stack that LLVM expects. A main thread has that, except on Windows.
pub fn with_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    if !cfg!(windows) {
        return work();
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, work);
        thread.expect("the system starts a thread").join().expect("the lowering does not panic")
    })
}

/// Cargo does not tell build scripts about `--offline`. Only Linux lets us read its command line.
pub fn cargo_is_offline() -> bool {
    let command_line: Vec<u8> = cfg_select! {
        target_os = "linux" => {
            std::fs::read(format!("/proc/{}/cmdline", std::os::unix::process::parent_id())).unwrap_or_default()
        }
        _ => { Vec::new() }
    };
    let mut cargo_arguments =
        command_line.split(|&byte| byte == 0).take_while(|&argument| argument != b"--");
    env::var("CARGO_NET_OFFLINE").is_ok_and(|value| value == "true")
        || cargo_arguments.any(|argument| matches!(argument, b"--offline" | b"--frozen"))
}

/// A command line that runs `command` with one more variable, in the system's usual shell.
pub fn with_variable((name, value): (&str, &str), command: &str) -> String {
    match cfg!(windows) {
        true => format!("$env:{name}={value}; {command}"),
        false => format!("{name}={value} {command}"),
    }
}

/// `text` as one word of such a command line.
pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', if cfg!(windows) { "''" } else { r"'\''" }))
}
