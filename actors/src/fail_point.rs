//! Lets a test make a handler panic halfway, to show that a restart copes with half-changed state.

/// Panics once if a test on this thread has armed `name`. Outside tests it compiles to nothing.
#[cfg_attr(not(test), expect(unused_variables))]
pub fn fail_point(name: &'static str) {
    #[cfg(test)]
    assert!(ARMED.get() != Some(name) || ARMED.take().is_none(), "a test asked for it at {name}");
}

#[cfg(test)]
thread_local! {
    static ARMED: std::cell::Cell<Option<&'static str>> = const { std::cell::Cell::new(None) };
}

/// Arms the fail point at once. The future ends when the point has been hit.
#[cfg(test)]
pub fn arm(name: &'static str) -> impl Future<Output = ()> {
    ARMED.set(Some(name));
    async move { kit::eventually(&format!("{name} panics"), async || ARMED.get().is_none()).await }
}
