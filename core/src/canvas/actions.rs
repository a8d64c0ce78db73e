//! Carries actions from the page to the app and the agent, and their statuses back.

use std::sync::{Arc, Weak};

use serde::Deserialize;

use super::machine::{Machine, Shared};
use super::script;
use crate::Action;
use crate::bridge::ActionError;
use crate::capability::Scope;
use crate::server::{Delivery, Listener};

/// Past this many actions with no status from the app, the oldest is reported as failed.
const MAX_UNREPORTED: usize = 1024;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct HeightReport {
    easel_height: f64,
}

impl Shared {
    /// Takes a message from the native handler, which any frame of any page may have posted.
    pub fn receive(
        self: &Arc<Self>,
        machine: &mut Machine,
        body: &str,
        origin: &str,
        main_frame: bool,
    ) {
        if body.starts_with(r#"{"easelHeight":"#) {
            if let Ok(HeightReport { easel_height }) = serde_json::from_str(body)
                && main_frame
                && self.config.inline
            {
                machine.set_height(easel_height);
            }
            return;
        }
        let clock = self.host.clock();
        let Some(load) = machine.trusted_load(origin).filter(|_| main_frame) else {
            let sender = if main_frame { "a page that this host did not load" } else { "a frame" };
            if machine.refusal_rate.admit(clock.elapsed()).is_ok() {
                machine.report_problem(format!("dropped an action from {sender} ({origin:.200})"));
            }
            return;
        };
        let admitted = machine.action_rate.admit(clock.elapsed()).and(machine.check_backlog());
        let action =
            crate::bridge::read_action(body, clock.now()).and_then(|action| match admitted {
                Ok(()) => Ok(action),
                Err(reason) => Err(ActionError { id: Some(action.id), reason }),
            });
        match action {
            Ok(action) => {
                let delivery = self.native_delivery(load, action.id.clone());
                self.deliver(machine, action, delivery);
            }
            Err(ActionError { id, reason }) => {
                if machine.refusal_rate.admit(clock.elapsed()).is_ok() {
                    machine.report_problem(format!("dropped an action: {reason}"));
                }
                if let Some(id) = id {
                    machine.run_script(script::action_status(&id, &Err(reason)));
                }
            }
        }
    }

    /// A status for the page of `load`, and for no page that has taken its place.
    fn native_delivery(self: &Arc<Self>, load: u64, id: String) -> Delivery {
        let canvas = Arc::downgrade(self);
        Delivery::new(Scope::Root, move |outcome| {
            let Some(shared) = canvas.upgrade() else { return };
            shared.update(|machine| {
                if machine.page().is_some_and(|page| page.load == load) {
                    machine.run_script(script::action_status(&id, &outcome));
                }
            });
        })
    }

    /// A dropped `Delivery` reports, so it is only ever moved while the lock is held.
    fn deliver(self: &Arc<Self>, machine: &Machine, action: Action, delivery: Delivery) {
        let (shared, agent) = (Arc::clone(self), machine.agent.clone());
        let listener = machine.listener.clone();
        machine.post_news(move || {
            let Some(listener) = listener else { return };
            if let Some(agent) = agent {
                let sending = agent.deliver(action.clone());
                shared.host.runtime().spawn(async move { delivery.report(sending.await) });
                _ = listener.on_action(&action);
            } else if shared.config.manual_action_status {
                let overflow = shared.change(|machine| {
                    machine.unreported.push_back((action.id.clone(), delivery));
                    let full = machine.unreported.len() > MAX_UNREPORTED;
                    full.then(|| machine.unreported.pop_front())
                });
                drop(overflow);
                if let Err(reason) = listener.on_action(&action) {
                    shared.report_action(&action.id, Err(reason));
                }
            } else {
                delivery.report(listener.on_action(&action));
            }
        });
    }

    pub fn report_action(&self, id: &str, outcome: Result<(), String>) {
        let waiting = self.change(|machine| {
            let index = machine.unreported.iter().position(|(waiting, _)| waiting == id)?;
            machine.unreported.remove(index)
        });
        if let Some((_, delivery)) = waiting {
            delivery.report(outcome);
        }
    }
}

impl Machine {
    /// The current load, if its main frame is what has this origin.
    fn trusted_load(&self, origin: &str) -> Option<u64> {
        let view = self.view.as_ref()?;
        let page = view.page.as_ref()?;
        page.trusts(origin, view.committed.as_ref()).then_some(page.load)
    }
}

/// Hears from the port that serves the canvas's page: the A2UI page's taps come this way.
pub(super) struct SiteListener(pub Weak<Shared>);

impl Listener for SiteListener {
    fn action(&self, action: Action, delivery: Delivery) {
        let Some(shared) = self.0.upgrade() else { return };
        match shared.read(Machine::check_backlog) {
            Ok(()) => shared.update(|machine| shared.deliver(machine, action, delivery)),
            Err(reason) => delivery.report(Err(reason)),
        }
    }

    fn open_url(&self, url: String) {
        if let Some(shared) = self.0.upgrade() {
            shared.update(|machine| machine.tell(move |app| app.on_open_url(&url)));
        }
    }

    fn moved(&self) {
        if let Some(shared) = self.0.upgrade() {
            shared.update(Machine::forget_stale_page);
            shared.restore();
        }
    }
}
