//! What a page sends to the core. None of it is trusted.

use std::time::SystemTime;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::PageId;
use crate::engine::{Engine, Event};
use crate::eval::Runner;
use crate::report::{Error, Mode};
use crate::value::{Str, Value};
use crate::view::Key;
use crate::{limits, urls};

/// Statuses and replies that a page may leave uncollected before it is no longer heard.
const UNCOLLECTED: usize = 2 * limits::CALLS;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Input,
    Tap,
    Link,
    Apply,
    Reset,
    Surfaces,
    Return,
    Window,
    Applied,
    Painted,
}

/// The members of every kind of message. A tagged enum could not keep `messages` as text.
#[derive(Deserialize)]
struct Incoming<'a> {
    t: Kind,
    seq: Option<u64>,
    #[serde(default)]
    k: Key,
    #[serde(default)]
    prop: Str,
    #[serde(default)]
    value: Value,
    #[serde(default)]
    id: Value,
    #[serde(default)]
    url: String,
    #[serde(borrow)]
    messages: Option<&'a RawValue>,
    error: Option<String>,
    #[serde(default)]
    missing: bool,
    #[serde(default)]
    start: usize,
    #[serde(default)]
    end: usize,
    keep: Option<Key>,
    #[serde(default)]
    frame: u64,
}

impl Engine {
    /// Handles one message from a page's socket. `now` stamps an action.
    #[doc(hidden)]
    pub fn receive(&mut self, id: PageId, text: &str, now: SystemTime) -> Result<(), Error> {
        if text.len() > limits::PUSH_BYTES {
            return Err(Error::invalid(format!(
                "a page's message may have at most {} MiB",
                limits::PUSH_BYTES >> 20
            )));
        }
        // The cause is left out, because it may quote what the user typed.
        let message: Incoming = serde_json::from_str(text).map_err(|error| {
            Error::invalid(format!("the page's message is invalid at column {}", error.column()))
        })?;
        self.expire_taps(now);
        let page = self.pages.get_mut(&id).ok_or_else(|| Error::invalid("the page is not open"))?;
        match (&message.t, message.seq) {
            (Kind::Applied, _) => page.note_applied(message.frame),
            (Kind::Painted, _) => {
                page.note_applied(message.frame);
                while let Some((_, revision)) =
                    page.unpainted.pop_front_if(|(frame, _)| *frame <= message.frame)
                {
                    page.painted_revision = page.painted_revision.max(revision);
                }
            }
            _ if page.applied < page.first_own_frame => {}
            (Kind::Window, _) => {
                page.view.move_window(message.k, message.start..message.end, message.keep)
            }
            (_, None) => return Err(Error::invalid("the page's message needs `seq`")),
            (_, Some(seq)) if seq <= page.seq => {}
            _ if page.extras.len() > UNCOLLECTED => {
                return Err(Error::invalid("the page does not take its frames"));
            }
            (_, Some(seq)) => {
                page.seq = seq;
                self.handle(id, seq, message, now);
            }
        }
        Ok(())
    }

    fn handle(&mut self, page: PageId, seq: u64, message: Incoming, now: SystemTime) {
        let reply = match message.t {
            Kind::Input => return self.input(page, message.k, &message.prop, message.value),
            Kind::Tap => {
                return self.tap(page, message.k, message.prop, message.id.to_text().into(), now);
            }
            Kind::Link => {
                return self
                    .events
                    .extend(urls::to_open(&message.url).map(|url| Event::OpenUrl { page, url }));
            }
            Kind::Return => return self.take_return(page, message),
            Kind::Window | Kind::Applied | Kind::Painted => return,
            Kind::Apply => self.apply_from_page(message.messages.map_or("", RawValue::get)),
            Kind::Reset => {
                self.reset();
                Ok(Value::map([("ok", true.into())]))
            }
            Kind::Surfaces => Ok(self.surface_list()),
        };
        let outcome = reply.map_or_else(|error| ("error", error.into()), |value| ("value", value));
        let reply = Value::map([("seq", Value::Number(seq.into())), outcome]);
        self.pages.entry(page).and_modify(|page| page.send("replies", reply));
    }

    fn surface_list(&self) -> Value {
        self.surface_ids().into_iter().map(Value::from).collect()
    }

    /// `openclawA2UI.applyMessages`.
    fn apply_from_page(&mut self, messages: &str) -> Result<Value, String> {
        let inside = messages.strip_prefix('[').ok_or("A2UI: expected messages array")?;
        let mut warnings = Vec::new();
        if inside.trim() != "]" {
            warnings =
                self.push(messages, Mode::Lenient).map_err(|error| error.to_string())?.warnings;
        }
        let mut result = vec![("ok".into(), true.into()), ("surfaces".into(), self.surface_list())];
        if !warnings.is_empty() {
            result.push((
                "warnings".into(),
                warnings.iter().map(|warning| warning.to_string().into()).collect(),
            ));
        }
        Ok(Value::Map(result.into_iter().collect()))
    }

    fn take_return(&mut self, page: PageId, message: Incoming) {
        let id = message.id.to_number().unwrap_or_default() as u64;
        match self.env.calls.open.get(&id).map(|open| open.runner) {
            Some(Runner::Page(runner)) if runner != page => {}
            None | Some(Runner::Agent) => {}
            _ if message.missing => self.ask_agent(id),
            _ if message.value.bytes() > limits::EVALUATION_BYTES => {
                let reason =
                    format!("a function may return at most {} MiB", limits::EVALUATION_BYTES >> 20);
                self.finish_call(id, Err(reason));
            }
            _ => self.finish_call(id, message.error.map_or(Ok(message.value), Err)),
        }
    }
}
