//! How a page's actions reach the app.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::{fmt, thread};

use crate::capability::Scope;
use crate::{Action, lock};

/// The most calls that may wait for a listener that is slow to return.
const MAX_WAITING: usize = 1024;

/// Receives what the user does in a page.
///
/// Calls come one at a time and in order, on a thread of their own with no lock held, so a
/// listener may block or call back into the host. Any `Fn(Action, Delivery)` is a listener.
pub trait Listener: Send + Sync {
    /// The user acted. Tell the page through `delivery` whether the agent got it.
    fn action(&self, action: Action, delivery: Delivery);

    /// The user asked to open an http(s) link from an A2UI surface.
    fn open_url(&self, _url: String) {}

    /// The port was lost, so the page's URL has changed. Load it again.
    fn moved(&self) {}
}

impl<F: Fn(Action, Delivery) + Send + Sync> Listener for F {
    fn action(&self, action: Action, delivery: Delivery) {
        self(action, delivery);
    }
}

type Report = Box<dyn FnOnce(Result<(), String>) + Send>;

/// The way to tell a page what became of its action. Dropping it unused reports a failure.
pub struct Delivery {
    scope: Scope,
    report: Option<Report>,
}

impl Delivery {
    /// A delivery for an action from `scope`, whose outcome goes to `report` exactly once.
    pub fn new(scope: Scope, report: impl FnOnce(Result<(), String>) + Send + 'static) -> Self {
        Self { scope, report: Some(Box::new(report)) }
    }

    /// What the user acted in.
    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// Raises `openclaw:a2ui-action-status` in the page. Call it at any time, from any thread.
    pub fn report(mut self, outcome: Result<(), String>) {
        if let Some(report) = self.report.take() {
            report(outcome);
        }
    }
}

impl Drop for Delivery {
    fn drop(&mut self) {
        if let Some(report) = self.report.take() {
            report(Err("the app did not take the action".to_owned()));
        }
    }
}

impl fmt::Debug for Delivery {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Delivery").field("scope", &self.scope).finish_non_exhaustive()
    }
}

/// Runs the app's callbacks in order, away from the runtime. It has a thread only while it has work.
#[derive(Clone, Default)]
pub(super) struct Callbacks(Arc<Mutex<Queue>>);

#[derive(Default)]
struct Queue {
    waiting: VecDeque<Box<dyn FnOnce() + Send>>,
    has_thread: bool,
}

impl Callbacks {
    pub(super) fn run(&self, call: impl FnOnce() + Send + 'static) {
        let mut queue = lock(&self.0);
        queue.waiting.push_back(Box::new(call));
        if !queue.has_thread {
            let callbacks = self.clone();
            let thread = thread::Builder::new().name("easel-listener".to_owned());
            // If no thread can be had, the call waits for the next attempt.
            queue.has_thread = thread.spawn(move || callbacks.drain()).is_ok();
        }
    }

    fn drain(&self) {
        while let Some(call) = self.next() {
            if catch_unwind(AssertUnwindSafe(call)).is_err() {
                log::error!("a listener panicked");
            }
        }
    }

    fn next(&self) -> Option<Box<dyn FnOnce() + Send>> {
        let mut queue = lock(&self.0);
        let call = queue.waiting.pop_front();
        queue.has_thread = call.is_some();
        call
    }

    pub(super) fn is_full(&self) -> bool {
        lock(&self.0).waiting.len() >= MAX_WAITING
    }
}

/// The sending end of a [`Listener`]. It never blocks.
#[derive(Clone)]
pub(crate) struct Outlet {
    id: u64,
    listener: Option<Arc<dyn Listener>>,
    callbacks: Callbacks,
}

impl Outlet {
    pub(super) fn new(listener: Option<Arc<dyn Listener>>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        Self { id, listener, callbacks: Callbacks::default() }
    }

    /// The same for all of one site's sockets, and for no other's.
    pub(super) fn id(&self) -> u64 {
        self.id
    }

    /// A refusal is reported through `delivery` before this returns.
    pub(super) fn action(&self, action: Action, delivery: Delivery) {
        if self.callbacks.is_full() {
            return delivery
                .report(Err(format!("over the limit of {MAX_WAITING} actions waiting")));
        }
        self.call(|listener| listener.action(action, delivery));
    }

    pub(super) fn open_url(&self, url: String) {
        if !self.callbacks.is_full() {
            self.call(|listener| listener.open_url(url));
        }
    }

    pub(super) fn moved(&self) {
        self.call(|listener| listener.moved());
    }

    fn call(&self, call: impl FnOnce(&dyn Listener) + Send + 'static) {
        if let Some(listener) = self.listener.clone() {
            self.callbacks.run(move || call(&*listener));
        }
    }
}
