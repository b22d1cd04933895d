//! What a kernel's memory accesses would cost on a GPU.

use std::path::Path;
use std::sync::Arc;
use std::{fmt, fs};

use super::picture;
use super::record::Record;
use super::writers::Writers;
use crate::Site;

/// The most shared memory that a block can have on GeForce cards, in KiB.
const GEFORCE_SHARED: [(usize, &str); 2] =
    [(99, "any GeForce allows"), (64, "a GeForce of the 16 or 20 series allows")];

/// The memory accesses of one kernel, summed over its launches. Its `Display` is a table.
/// See [`Options::costs`](crate::Options::costs).
#[derive(Clone)]
#[non_exhaustive]
pub struct CostReport {
    /// The kernel's name.
    pub kernel: Arc<str>,
    /// How often it was launched.
    pub launches: u64,
    /// The threads of all those launches.
    pub threads: u64,
    /// The most shared memory that a block had, in bytes.
    pub shared_bytes: usize,
    /// One entry for each line, memory and kind of access, in the order of the source.
    pub lines: Vec<LineCost>,
    pub(crate) writers: Arc<Writers>,
    pub(crate) record: Arc<Record>,
}

/// The accesses of one kind that one source line makes to one memory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LineCost {
    /// The source file.
    pub file: &'static str,
    /// The line in that file.
    pub line: u32,
    /// The name of the parameter or the static.
    pub memory: &'static str,
    /// Whether that is shared memory, and not global.
    pub is_shared: bool,
    /// What the line does to it.
    pub kind: AccessKind,
    /// The accesses of all threads together.
    pub accesses: u64,
    /// How many threads made any.
    pub threads: u64,
    /// The accesses of the thread that made the most.
    pub most_per_thread: u64,
    /// The accesses of all warps. The lanes of a warp make theirs together, as one.
    pub warp_accesses: u64,
    /// What those take: 32-byte sectors of global memory, or passes over the banks of shared memory.
    pub transactions: u64,
    /// What they would take if each warp's bytes lay side by side.
    pub fewest_transactions: u64,
}

/// What a line does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum AccessKind {
    /// It reads.
    Read,
    /// It writes, or takes a `&mut` from a view.
    Write,
    /// It updates a cell atomically.
    Atomic,
}

impl AccessKind {
    pub(crate) fn verb(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Atomic => "atomic",
        }
    }
}

impl LineCost {
    /// The passes over shared memory that are needed only because lanes asked for the same bank.
    ///
    /// ```
    /// # use cuferry::{Device, DeviceChoice, Options};
    /// # let mut options = Options::default();
    /// # options.costs = true;
    /// # let device = Device::open_with(DeviceChoice::Cpu, options)?;
    /// # let module = device.load(&kernels::MODULE)?;
    /// # let stream = device.stream()?;
    /// let mut data = stream.zeros(64)?;
    /// module.kernel(gpu::modify_array_textbook)?.launch(&stream, (&mut data,))?;
    /// stream.synchronize()?;
    /// assert!(device.take_costs()[0].lines.iter().all(|line| line.bank_conflicts() == 0));
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn bank_conflicts(&self) -> u64 {
        if self.is_shared { self.transactions - self.fewest_transactions } else { 0 }
    }

    pub(crate) fn key(&self) -> (&'static str, u32, AccessKind, &'static str, bool) {
        (self.file, self.line, self.kind, self.memory, self.is_shared)
    }
}

impl CostReport {
    /// Who last wrote element `index` of the parameter called `parameter`, in the latest launch.
    /// `None` if no thread did. In a window, the index also counts the gaps between the rows.
    ///
    /// ```
    /// # use cuferry::{Device, DeviceChoice, Options};
    /// # let mut options = Options::default();
    /// # options.costs = true;
    /// # let device = Device::open_with(DeviceChoice::Cpu, options)?;
    /// # let module = device.load(&kernels::MODULE)?;
    /// # let stream = device.stream()?;
    /// let mut data = stream.zeros(64)?;
    /// module.kernel(gpu::modify_array_textbook)?.launch(&stream, (&mut data,))?;
    /// stream.synchronize()?;
    /// assert_eq!(device.take_costs()[0].last_writer("data", 5).unwrap().thread, [5, 0, 0]);
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn last_writer(&self, parameter: &str, index: usize) -> Option<Site> {
        self.writers.of(parameter, index)
    }

    /// A picture of the latest launch, as SVG: which thread read and wrote which element, with barriers
    /// and bank conflicts marked, and a race too if the race checker is on. Of a launch with more than
    /// 128 threads it shows two warps. `None` if the launch made more than 2¹⁸ accesses.
    ///
    /// ```
    /// # use cuferry::{Device, DeviceChoice, Options};
    /// # let mut options = Options::default();
    /// # options.costs = true;
    /// # let device = Device::open_with(DeviceChoice::Cpu, options)?;
    /// # let module = device.load(&kernels::MODULE)?;
    /// # let stream = device.stream()?;
    /// let mut data = stream.zeros(64)?;
    /// module.kernel(gpu::modify_array_textbook)?.launch(&stream, (&mut data,))?;
    /// stream.synchronize()?;
    /// let svg = device.take_costs()[0].picture().unwrap();
    /// assert!(svg.contains("thread [5, 0, 0]: write data[5]"));
    /// # Ok::<(), cuferry::Error>(())
    /// ```
    pub fn picture(&self) -> Option<String> {
        picture::draw(&self.kernel, &self.record)
    }

    /// Writes the picture beside `path`, with the kernel's name before the extension. Returns a line for
    /// the user.
    pub(crate) fn save_picture(&self, path: &Path) -> String {
        let Some(svg) = self.picture() else {
            return "note: no picture, because the launch is too large: try a smaller input".into();
        };
        let name = self.kernel.replace(|c: char| !c.is_alphanumeric(), "_");
        let path = path.with_extension(format!("{name}.svg"));
        match fs::write(&path, svg) {
            Ok(()) => format!("note: the picture is in {}", path.display()),
            Err(error) => format!("error: cannot write the picture to {}: {error}", path.display()),
        }
    }

    /// Adds a later launch of the same kernel.
    pub(crate) fn add(&mut self, later: Self) {
        self.launches += later.launches;
        self.threads += later.threads;
        self.shared_bytes = self.shared_bytes.max(later.shared_bytes);
        (self.writers, self.record) = (later.writers, later.record);
        for cost in later.lines {
            match self.lines.binary_search_by_key(&cost.key(), LineCost::key) {
                Err(place) => self.lines.insert(place, cost),
                Ok(place) => {
                    let sum = &mut self.lines[place];
                    sum.accesses += cost.accesses;
                    sum.threads += cost.threads;
                    sum.most_per_thread = sum.most_per_thread.max(cost.most_per_thread);
                    sum.warp_accesses += cost.warp_accesses;
                    sum.transactions += cost.transactions;
                    sum.fewest_transactions += cost.fewest_transactions;
                }
            }
        }
    }

    fn table(&self) -> Vec<[String; 6]> {
        let heads =
            ["line", "access", "a thread (most)", "transactions (fewest)", "bank conflicts", ""];
        let rows = self.lines.iter().map(|cost| {
            let per_warp = |count| count as f64 / cost.warp_accesses as f64;
            let is_wasteful = cost.transactions >= 2 * cost.fewest_transactions;
            let remark = if cost.is_shared { "lanes share a bank" } else { "not coalesced" };
            [
                format!("{}:{}", cost.file, cost.line),
                format!("{} `{}`", cost.kind.verb(), cost.memory),
                format!(
                    "{:.2} ({})",
                    cost.accesses as f64 / self.threads as f64,
                    cost.most_per_thread
                ),
                format!(
                    "{:.1} ({:.1})",
                    per_warp(cost.transactions),
                    per_warp(cost.fewest_transactions)
                ),
                if cost.is_shared { cost.bank_conflicts().to_string() } else { String::new() },
                if is_wasteful { format!("<- {remark}") } else { String::new() },
            ]
        });
        [heads.map(String::from)].into_iter().chain(rows).collect()
    }
}

impl fmt::Display for CostReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { kernel, launches, threads, shared_bytes, .. } = self;
        writeln!(
            f,
            "costs of kernel `{kernel}`: {launches} launch(es), {threads} threads, \
             {shared_bytes} bytes of shared memory a block"
        )?;
        let table = self.table();
        let width = |column: usize| table.iter().map(|row| row[column].len()).max().unwrap_or(0);
        let widths: [_; 6] = std::array::from_fn(width);
        for row in &table {
            let cells = row.iter().zip(widths).map(|(text, width)| format!("  {text:width$}"));
            writeln!(f, "{}", String::from_iter(cells).trim_end())?;
        }
        if let Some((limit, cards)) =
            GEFORCE_SHARED.iter().find(|(kib, _)| *shared_bytes > kib << 10)
        {
            writeln!(f, "  warning: that is more shared memory than the {limit} KiB that {cards}")?;
        }
        write!(
            f,
            "  note: transactions are for one access of a warp\n  \
             note: not seen: indexing a `&[T]`, constants, `cuferry-tiles`, raw pointers, `core`'s atomics, \
             and the inside of `block::` functions"
        )
    }
}

impl fmt::Debug for CostReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
