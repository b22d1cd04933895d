//! What a kernel tells the lowering step, and asks of it. These functions do not exist: it takes the calls out.

#[cfg(cuferry_build)]
unsafe extern "C" {
    safe fn __cuferry_own_index();
    safe fn __cuferry_own_row();
    safe fn __cuferry_own_thread();
    safe fn __cuferry_unroll();
    safe fn __cuferry_has_partner(angle: f64, turns: i32) -> bool;
    safe fn __cuferry_is_heavy(visit: *const ()) -> bool;
    safe fn __cuferry_visits_elements(visit: *const ());
    safe fn __cuferry_takes_single_elements() -> bool;
}

/// Tells the lowering step that the kernel asks where it is in the grid.
#[inline(always)]
pub(crate) fn note_own_index() {
    #[cfg(cuferry_build)]
    __cuferry_own_index();
}

/// Tells it that the kernel counts on a grid of more than one dimension.
#[inline(always)]
pub(crate) fn note_own_row() {
    #[cfg(cuferry_build)]
    __cuferry_own_row();
}

/// Tells it that the kernel asks where it is in its block.
#[inline(always)]
pub(crate) fn note_own_thread() {
    #[cfg(cuferry_build)]
    __cuferry_own_thread();
}

/// Asks it to unroll the loop that this call is in.
#[inline(always)]
pub(crate) fn note_unroll() {
    #[cfg(cuferry_build)]
    __cuferry_unroll();
}

/// Asks it whether this angle's sine and cosine are both needed. `turns` is 0 for one, and 1 for the other.
#[inline(always)]
pub(crate) fn has_partner(_angle: f64, _turns: i32) -> bool {
    #[cfg(cuferry_build)]
    return __cuferry_has_partner(_angle, _turns);
    #[cfg(not(cuferry_build))]
    false
}

/// Asks it whether the function `visit` does so much that it had better be compiled only once.
#[inline(always)]
pub(crate) fn is_heavy(_visit: *const ()) -> bool {
    #[cfg(cuferry_build)]
    return __cuferry_is_heavy(_visit);
    #[cfg(not(cuferry_build))]
    false
}

/// Tells it that the kernel calls the function `visit` for each of its `Elements`.
#[inline(always)]
pub(crate) fn note_visit_of_elements(_visit: *const ()) {
    #[cfg(cuferry_build)]
    __cuferry_visits_elements(_visit);
}

/// Asks it whether any of those functions is heavy. Only a kernel's entry point may ask.
#[inline(always)]
pub(crate) fn takes_single_elements() -> bool {
    #[cfg(cuferry_build)]
    return __cuferry_takes_single_elements();
    #[cfg(not(cuferry_build))]
    false
}
