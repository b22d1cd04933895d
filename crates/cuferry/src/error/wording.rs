//! The parts of a message that depend on the numbers in it.

use super::Launched;

pub fn shortage(memory: &str, requested: usize, free: usize, operation: Option<&str>) -> String {
    match operation {
        None if memory == "pinned" && requested <= free => format!(
            "cannot allocate {requested} bytes of pinned memory: that is past the system's limit on \
             pinned memory, which is well below the RAM under Windows and WSL2\n  \
             help: pin less at once, or pass ordinary slices, which need no pinning"
        ),
        None => format!("cannot allocate {requested} bytes of {memory} memory: {free} are free"),
        Some(operation) => format!(
            "cannot {operation}: out of {memory} memory, of which {free} bytes are free\n  help: drop some buffers, or end other programs that use the GPU"
        ),
    }
}

pub fn length_mismatch(
    operation: &str,
    element: &str,
    (from, from_len): (&str, usize),
    (to, to_len): (&str, usize),
) -> String {
    if operation == "copy" {
        let help = length_help(from_len, to_len, to);
        return format!(
            "cannot copy {from_len} {element} from {from} into {to} of {to_len}\n  help: {help}"
        );
    }
    format!(
        "cannot {operation}: the length of {to} is {to_len}, and must be {from_len} like that of {from}\n  \
         help: pass a part of a longer buffer with `.slice(..len)` or `.slice_mut(..len)`"
    )
}

fn length_help(from_len: usize, to_len: usize, to: &str) -> String {
    if from_len > to_len {
        let room = if to == "a slice" { "pass a slice of" } else { "give the destination" };
        format!(
            "{room} {from_len} elements, or copy a part of the source with `.slice(..{to_len})`"
        )
    } else {
        format!(
            "pass a source of {to_len} elements, or copy into the first {from_len} of the destination"
        )
    }
}

pub const START_DRIVER: &str = "initialize the NVIDIA driver";

pub fn driver_help(operation: &str, code: u32) -> &'static str {
    match code {
        2 => "\n  help: the GPU's memory is full; end other programs that use it",
        34 => {
            "\n  help: this libcuda is the toolkit's stub; take its folder out of LD_LIBRARY_PATH"
        }
        46 => "\n  help: the GPU may be in exclusive use by another process",
        701 => {
            "\n  help: the kernel needs too many registers for this block size; use a smaller block, or \
             state the size in `#[kernel(block = ..)]`, which limits the registers"
        }
        702 => {
            "\n  help: a GPU that drives a display has a watchdog, which ends any kernel that runs for more \
             than a few seconds; split the work into shorter launches, or use a GPU without a display"
        }
        719 => {
            "\n  help: a panic ends so if rust-cuda has compiled the kernel; the default compiler and the CPU device show its message"
        }
        803 => {
            "\n  help: libcuda and the kernel module differ in version; reboot, or reinstall the driver"
        }
        804 => {
            "\n  help: this libcuda is newer than the kernel module, as in a container with a newer CUDA, \
             and only data-centre GPUs allow that; update the host's driver"
        }
        999 if operation == START_DRIVER => {
            "\n  help: this is common after a laptop has slept; on Linux, run `sudo rmmod nvidia_uvm && \
             sudo modprobe nvidia_uvm`, or else reboot"
        }
        _ => "",
    }
}

pub fn nearest_names(nearest: &[String]) -> String {
    if nearest.is_empty() { String::new() } else { format!("\n  nearest: {}", nearest.join(", ")) }
}

pub fn suspects(launches: &[Launched]) -> String {
    const SHOWN: usize = 8;
    match launches {
        [] => "  no launch of this library was running, so the cause lies elsewhere in the process"
            .into(),
        [launch] => format!("  the cause is {launch}"),
        _ => {
            let mut text =
                String::from("  the cause is one of the launches since the last good wait:");
            text.extend(launches.iter().take(SHOWN).map(|launch| format!("\n    {launch}")));
            if launches.len() > SHOWN {
                text += &format!("\n    and {} more", launches.len() - SHOWN);
            }
            text + "\n  help: set CUFERRY_CHECK=1 to wait after each launch, which names the one"
        }
    }
}
