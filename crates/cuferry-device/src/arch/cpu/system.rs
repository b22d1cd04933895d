//! All that differs between Linux, macOS and Windows.

use std::fs::File;
use std::io;

/// Standard output, without the lock that `io::stdout` comes with.
pub fn bare_stdout() -> io::Result<File> {
    let stdout = io::stdout();
    let handle = cfg_select! {
        windows => { std::os::windows::io::AsHandle::as_handle(&stdout) }
        _ => { std::os::fd::AsFd::as_fd(&stdout) }
    };
    handle.try_clone_to_owned().map(File::from)
}
