//! Finds the variables that a PTX module keeps in local memory, which is as slow as global memory.

use std::collections::HashMap;

pub struct LocalMemory<'a> {
    /// A kernel, or a function that was not inlined.
    pub function: &'a str,
    pub bytes: u64,
    /// The size of each variable, and the line that keeps it out of registers. Only `cuferry-build` says so.
    pub causes: Vec<(u64, String)>,
}

pub fn find(ptx: &str) -> Vec<LocalMemory<'_>> {
    let lines = || ptx.lines().map(str::trim);
    let files: HashMap<_, _> =
        lines().filter_map(|line| line.strip_prefix(".file")?.trim().split_once(' ')).collect();
    let (mut all, mut function, mut place) = (Vec::<LocalMemory>::new(), "", "");
    for line in lines() {
        if let Some(name) = function_name(line) {
            function = name;
        } else if let Some(numbers) =
            line.strip_prefix(".loc").filter(|rest| rest.starts_with([' ', '\t']))
        {
            place = numbers;
        } else if let Some(bytes) = number_between(line, ".local", '[', "];") {
            all.push(LocalMemory { function, bytes, causes: Vec::new() });
        } else if let (Some(bytes), Some(last)) =
            (number_between(line, "// local memory:", ':', "bytes"), all.last_mut())
        {
            let mut numbers = place.split_whitespace();
            let file = numbers.next().and_then(|number| files.get(number));
            if let (Some(file), Some(line), true) =
                (file, numbers.next(), last.function == function)
            {
                last.causes.push((
                    bytes,
                    format!("{}:{line}", file.replace("\" \"", "/").trim_matches('"')),
                ));
            }
        }
    }
    all
}

/// A function's name comes after its result, which is in parentheses.
fn function_name(line: &str) -> Option<&str> {
    let (_, rest) = line.split_once(".entry ").or_else(|| line.split_once(".func "))?;
    let rest = rest
        .trim_start()
        .strip_prefix('(')
        .map_or(Some(rest), |result| Some(result.split_once(')')?.1))?;
    rest.split('(').next().map(str::trim)
}

fn number_between(line: &str, start: &str, before: char, after: &str) -> Option<u64> {
    line.starts_with(start).then_some(())?;
    line.split_once(before)?.1.strip_suffix(after)?.trim().parse().ok()
}
