//! `host inspect`: what a PTX module declares.

use std::path::Path;

use anyhow::{Context, Result};
use cuferry_ptx::{CONSTANT_BANK_BYTES, Declarations};
use serde_json::{Value, json};

use crate::local_memory::{self, LocalMemory};
use host::files;
use host::output::bold;

pub fn run(file: Option<&Path>, as_json: bool) -> Result<()> {
    let text = file.map(files::read_ptx).transpose()?;
    let ptx = text.as_deref().unwrap_or(kernels::MODULE.ptx());
    let module = cuferry_ptx::parse(ptx).with_context(|| {
        format!("cannot read {}", file.unwrap_or(Path::new("the PTX")).display())
    })?;
    let locals = local_memory::find(ptx);
    say!(
        "{}",
        if as_json {
            format!("{:#}", to_json(&module, &locals))
        } else {
            to_text(&module, &locals)
        }
    );
    Ok(())
}

fn to_json(module: &Declarations, locals: &[LocalMemory]) -> Value {
    let symbols = module.symbols.iter().map(|symbol| {
        json!({ "name": symbol.name, "space": symbol.space.to_string(), "size": symbol.size, "align": symbol.align })
    });
    let kernels = module.kernels.iter().map(|kernel| {
        let params =
            kernel.params.iter().map(|param| json!({ "size": param.size, "align": param.align }));
        json!({ "name": kernel.name, "params": Value::from_iter(params) })
    });
    let locals = locals.iter().map(|local| {
        let causes = local.causes.iter().map(|(bytes, line)| json!({ "bytes": bytes, "line": line }));
        json!({ "function": local.function, "bytes": local.bytes, "causes": Value::from_iter(causes) })
    });
    json!({
        "version": module.version.to_string(),
        "target": module.target,
        "symbols": Value::from_iter(symbols),
        "kernels": Value::from_iter(kernels),
        "local_memory": Value::from_iter(locals),
        "constant_bytes": module.constant_bytes(),
        "undefined_functions": module.undefined_functions,
    })
}

const OWN_PREFIX: &str = "__cuferry_";

fn to_text(module: &Declarations, locals: &[LocalMemory]) -> String {
    let is_users = |name: &str| !name.starts_with(OWN_PREFIX);
    let mut lines = vec![
        format!("PTX {} for {}", module.version, module.target),
        format!("constant bank: {} of {CONSTANT_BANK_BYTES} bytes used", module.constant_bytes()),
        bold("\nspace         size  align  symbol"),
    ];
    let mut symbols = Vec::from_iter(module.symbols.iter().filter(|symbol| is_users(&symbol.name)));
    symbols.sort_by_key(|symbol| symbol.space.to_string());
    lines.extend(symbols.iter().map(|symbol| {
        format!("{:8} {:9} {:6}  {}", symbol.space, symbol.size, symbol.align, symbol.name)
    }));

    lines.push(bold("\nkernel(size/align of each parameter)"));
    let kernels = Vec::from_iter(module.kernels.iter().filter(|kernel| is_users(&kernel.name)));
    lines.extend(kernels.iter().map(|kernel| {
        let params: Vec<_> =
            kernel.params.iter().map(|param| format!("{}/{}", param.size, param.align)).collect();
        let block = kernel
            .required_block
            .map(|block| format!(", in blocks of {block:?}"))
            .unwrap_or_default();
        format!("{}({}){block}", kernel.name, params.join(", "))
    }));

    lines.push(bold(if locals.is_empty() {
        "\nlocal memory: none"
    } else {
        "\nlocal memory of each thread"
    }));
    for LocalMemory { function, bytes, causes } in locals {
        lines.push(format!("{function}: {bytes} bytes"));
        lines.extend(
            causes
                .iter()
                .map(|(bytes, line)| format!("  {bytes} for a variable that is used at {line}")),
        );
    }

    let folded = module.symbols.len() + module.kernels.len() - symbols.len() - kernels.len();
    if folded > 0 {
        lines.push(format!(
            "\nnot shown: {folded} items of the library's own ({OWN_PREFIX}*); --json lists them"
        ));
    }

    let undefined = if module.undefined_functions.is_empty() {
        "none".into()
    } else {
        module.undefined_functions.join(", ")
    };
    lines.push(format!("\nundefined functions: {undefined}"));
    lines.join("\n")
}
