//! What a launch checks, and what it tells the schedule.

use std::sync::Arc;

use cuferry_device::__private::{Entry, Signature};
use cuferry_ptx::Space;
use parking_lot::RwLockReadGuard;
use smallvec::SmallVec;

use super::list::{ArgumentList, Cover};
use super::{Shape, coverage, guards, stack};
use crate::backend::{Address, Function, Launch, Needs};
use crate::memory::Allocation;
use crate::module::Loaded;
use crate::order::{Access, Channel, Span, Spot, Turn, Use};
use crate::{Error, Result};

/// The part of a kernel that does not depend on its types: all that a launch needs, looked up once.
pub struct Launcher {
    pub name: Arc<str>,
    function: Function,
    declared: cuferry_ptx::Kernel,
    /// `None` for a foreign kernel, which takes no header.
    signature: Option<&'static Signature>,
    most_shared_bytes: usize,
    /// The symbols that it can reach, which failures travel through.
    symbols: Vec<(Span, Access)>,
    module: Arc<Loaded>,
}

/// Keeps a module's symbols and bindings as they are while a launch is being queued.
pub struct Hold<'a> {
    bindings: RwLockReadGuard<'a, Vec<(Address, Allocation)>>,
    _gate: Option<RwLockReadGuard<'a, ()>>,
}

impl Launcher {
    pub fn new(
        module: &Arc<Loaded>,
        name: &str,
        native: Option<(&'static Signature, Entry)>,
    ) -> Result<Self> {
        let declared = module
            .declarations
            .kernel(name)
            .ok_or_else(|| module.mismatch(name, "the PTX has no such kernel".into()))?;
        let (mut symbols, mut estimated_shared) = (Vec::new(), 0);
        for symbol in module.declarations.symbols_used_by(name) {
            if symbol.space == Space::Shared {
                // Each may be padded to the alignment of dynamic shared memory.
                estimated_shared += symbol.size.next_multiple_of(symbol.align.max(16)) as usize;
            } else if let Some(is_writable) = module.fingerprints.is_writable(&symbol.name) {
                symbols.push((
                    module.span_of(symbol)?,
                    if is_writable { Access::Modify } else { Access::Read },
                ));
            }
        }
        let context = module.context();
        let static_shared =
            context.explain(module.program.static_shared_bytes(name))?.unwrap_or(estimated_shared);
        let most_shared_bytes =
            context.backend.info().shared_bytes_per_block.saturating_sub(static_shared);
        let needs = Needs {
            static_shared_bytes: static_shared,
            dynamic_shared_bytes: most_shared_bytes,
            stack_bytes: stack::bytes_for_calls(module, name),
        };
        let (signature, entry) = native.unzip();
        let function = context.explain(module.program.function(name, entry, needs))?;

        let mut declared = declared.clone();
        declared.required_block =
            signature.map_or(declared.required_block, |signature| signature.block);
        Ok(Self {
            name: name.into(),
            function,
            declared,
            signature,
            most_shared_bytes,
            symbols,
            module: module.clone(),
        })
    }

    /// `around` is how many elements of the whole array lie before and after those of this launch.
    ///
    /// # Safety
    /// The kernel is sound for this shape and these arguments.
    pub unsafe fn launch(
        &self,
        hold: &Hold,
        channel: &Channel,
        shape: Option<Shape>,
        list: &ArgumentList,
        around: [usize; 2],
    ) -> Result<()> {
        let Some(shape) = self.check(channel, shape, list)? else { return Ok(()) };
        let mut turn = channel.turn();
        let spot = turn.reserve(0)?;
        // SAFETY: the caller vouches for the launch, and `check` has passed it.
        unsafe { self.submit(hold, &mut turn, spot, shape, list, around, None) }?;
        if channel.context.options.checking {
            turn.synchronize()?;
            guards::check(channel, &self.name, turn.last_launch(), list)?;
        }
        Ok(())
    }

    /// Refuses what cannot be launched. `None` means that there is nothing to do.
    pub fn check(
        &self,
        channel: &Channel,
        shape: Option<Shape>,
        list: &ArgumentList,
    ) -> Result<Option<Shape>> {
        let context = &channel.context;
        context.must_be(self.module.context(), format_args!("kernel `{}`", self.name))?;
        for buffer in &list.buffers {
            context.must_be(
                &buffer.region.tracker().context,
                format_args!("argument {} of `{}`", buffer.position, self.name),
            )?;
        }
        if self.signature.is_none() {
            self.check_sizes(list)?;
        }

        let refuse = |reason| Error::InvalidLaunch { kernel: self.name.to_string(), reason };
        if let Some((position, of, count)) = list.too_large {
            return Err(refuse(format!(
                "argument {position} has {count} {of}, and its view allows {}\n  \
                 help: pass the buffer as `&[T]` or `Cells<T>`, whose indices have 64 bits",
                i32::MAX
            )));
        }
        let cuferry_ptx::Kernel { required_block, max_block, .. } = self.declared;
        let lanes = self.signature.map_or(1, |signature| signature.lanes);
        let cover = match list.cover {
            // An empty view may be zipped with a longer array, and only a thread can find that out.
            Cover::Groups(0) if list.buffers.iter().any(|other| other.region.bytes() > 0) => {
                Cover::Groups(1)
            }
            cover => cover,
        };
        // Only the code that our own compiler adds lets a grid run in parts.
        let is_chosen = shape.is_some();
        let may_be_tall = !is_chosen && self.module.is_embedded;
        let mut shape = shape
            .map_or_else(|| Shape::covering(cover, required_block, lanes, may_be_tall), Ok)
            .map_err(refuse)?;
        shape.shared_bytes = shape.shared_bytes.max(list.shared_bytes);
        if !shape.is_empty() {
            shape
                .check(required_block, max_block, self.most_shared_bytes, may_be_tall)
                .map_err(refuse)?;
        }
        if context.options.races {
            coverage::check(shape, is_chosen, list).map_err(refuse)?;
        }
        Ok((!shape.is_empty()).then_some(shape))
    }

    fn check_sizes(&self, list: &ArgumentList) -> Result<()> {
        let declared = || self.declared.params.iter().map(|param| param.size as usize);
        let given = || list.values.iter().map(|value| value.bytes().len());
        if declared().eq(given()) {
            return Ok(());
        }
        let (declared, given) = (Vec::from_iter(declared()), Vec::from_iter(given()));
        let difference = format!(
            "it takes {} parameters of {declared:?} bytes, and was given {} of {given:?}",
            declared.len(),
            given.len()
        );
        Err(self.module.mismatch(&self.name, difference))
    }

    /// Comes before the staging ring and a stream's turn, as it does for the calls that change a module.
    pub fn hold(&self) -> Hold<'_> {
        Hold {
            bindings: self.module.bindings.read(),
            _gate: self.module.tracker.launch_gate.as_ref().map(|gate| gate.read()),
        }
    }

    /// `in_scratch` is an array in the spot that the kernel works on.
    ///
    /// # Safety
    /// As for `launch`. `check` gave the shape, and the turn has just reserved the spot.
    #[allow(clippy::too_many_arguments, reason = "a launch has this many parts")]
    pub unsafe fn submit(
        &self,
        hold: &Hold,
        turn: &mut Turn,
        spot: Spot,
        shape: Shape,
        list: &ArgumentList,
        around: [usize; 2],
        in_scratch: Option<Span>,
    ) -> Result<()> {
        // These lists are filled in place, since `collect` would copy their unused room as well.
        let mut uses = SmallVec::<[Use; 32]>::new();
        uses.push(Use::ordering(&self.module.tracker, Access::Read));
        list.buffers.iter().for_each(|buffer| uses.push(buffer.region.used_for(buffer.access)));
        if let Some(span) = in_scratch {
            uses.push(Use::untracked(span, Access::Modify));
        }
        for (span, access) in &self.symbols {
            uses.push(Use::untracked(span.clone(), *access));
        }
        for (pointer, buffer) in hold.bindings.iter() {
            if self.symbols.iter().any(|(span, _)| span.start == *pointer) {
                uses.push(Use::untracked(buffer.span(), Access::Read));
            }
        }

        // The fields of `Header`.
        let header = [spot.report, around[0] as u64, around[1] as u64];
        let mut arguments = SmallVec::<[&[u8]; 40]>::new();
        list.values.iter().for_each(|value| arguments.push(value.bytes()));
        if self.signature.is_some() {
            arguments.push(bytemuck::bytes_of(&header));
        }

        let Shape { grid, block, shared_bytes } = shape;
        let launch = Launch {
            name: &self.name,
            function: &self.function,
            grid,
            block,
            shared_bytes,
            arguments: &arguments,
        };
        // SAFETY: the uses are the arguments and the module, which is all that a kernel can reach.
        unsafe { turn.launch(&uses, launch, &self.name, spot) }
    }
}
