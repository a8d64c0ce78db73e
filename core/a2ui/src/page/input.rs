//! What the user enters: into the data where the property is bound, and beside it where it is not.

use std::sync::Arc;

use super::PageId;
use crate::catalog::Widget;
use crate::engine::Engine;
use crate::eval::Evaluator;
use crate::expr::Expr;
use crate::limits;
use crate::locale::Moment;
use crate::model::{Change, Component, Local, Scope, Secrets};
use crate::problem::fault_in;
use crate::value::{Str, Value};
use crate::view::{Key, Resolver};

/// What a node on a page stands for.
pub(super) struct Target {
    pub surface: Str,
    pub component: Arc<Component>,
    pub scope: Arc<Scope>,
}

impl Engine {
    /// Settles first, since rows may have moved since the page's last frame.
    pub(super) fn target(&mut self, page: PageId, key: Key) -> Option<Target> {
        self.settle(page);
        self.settled_target(page, key)
    }

    pub(super) fn settled_target(&self, page: PageId, key: Key) -> Option<Target> {
        let (surface, node) = self.pages.get(&page)?.view.node(key)?;
        let component = self.model.surface(surface)?.component(&node.component)?.clone();
        Some(Target { surface: surface.clone(), component, scope: node.scope.clone() })
    }

    pub(super) fn resolver<'a>(&'a self, target: &'a Target) -> Option<Resolver<'a>> {
        let eval = Evaluator::new(
            &self.env,
            &target.surface,
            self.model.surface(&target.surface)?,
            &target.scope,
        );
        Some(Resolver::new(eval, &target.component, &target.scope))
    }

    /// A value that the component could not have produced is ignored.
    pub(super) fn input(&mut self, page: PageId, key: Key, prop: &str, value: Value) {
        let fits = value.bytes() <= limits::ACTION_BYTES && value.depth() <= limits::PATH_SEGMENTS;
        let target = self.target(page, key).filter(|_| fits);
        if let Some((value, target)) =
            target.and_then(|target| Some((self.admit(&target, prop, value)?, target)))
        {
            self.store(&target, prop, value);
        }
    }

    fn admit(&self, target: &Target, prop: &str, value: Value) -> Option<Value> {
        let mut resolver = self.resolver(target)?;
        match (target.component.kind.widget, prop, &value) {
            (Widget::TextField, "value", Value::Text(_))
            | (Widget::CheckBox, "value", Value::Bool(_))
            | (Widget::Modal, "open", Value::Bool(_))
            | (Widget::Tabs, "selected", Value::Number(_)) => Some(value),
            (Widget::Custom(_), ..) => {
                let declared =
                    target.component.kind.properties.fields.iter().any(|field| field.key == prop);
                let structural = matches!(
                    target.component.prop(prop),
                    Some(Expr::Action(_) | Expr::Child(_) | Expr::Children(_) | Expr::Template(_))
                );
                (declared && !structural && !prop.starts_with('@')).then_some(value)
            }
            (Widget::DateTimeInput, "value", Value::Text(text)) => Some(
                Moment::from_picker(text, resolver.picker_mode(), self.env.locale.time_zone())
                    .into(),
            ),
            (Widget::Slider, "value", Value::Number(_)) => {
                let slider = resolver.resolve();
                Some(
                    value
                        .to_number()?
                        .max(slider.prop("min").to_number()?)
                        .min(slider.prop("max").to_number()?)
                        .into(),
                )
            }
            (Widget::ChoicePicker, "value", Value::List(chosen)) => {
                let picker = resolver.resolve();
                let offered: foldhash::HashSet<_> = picker
                    .prop("options")
                    .rows()
                    .filter_map(|option| option.get("value"))
                    .collect();
                let most = if picker.prop("multiple").to_bool() {
                    picker.prop("max").to_number()
                } else {
                    Some(1.0)
                };
                let chosen: Vec<_> = chosen
                    .items()
                    .iter()
                    .filter(|choice| offered.contains(choice))
                    .cloned()
                    .collect();
                // Taking one away is always allowed, even from more than the most.
                let allowed = chosen.len() < picker.prop("value").row_count()
                    || most.is_none_or(|most| chosen.len() as f64 <= most);
                allowed.then(|| chosen.into_iter().collect())
            }
            _ => None,
        }
    }

    fn store(&mut self, target: &Target, prop: &str, value: Value) -> Option<()> {
        let mut resolver = self.resolver(target)?;
        let (key, replaces) = (resolver.local_key(prop), resolver.value(prop).into_owned());
        let (id, secret) = (&target.surface, target.component.is_obscured());
        let surface = self.model.surfaces.get_mut(id)?;
        let mut fault = None;
        if let Some(Expr::Binding(path)) = target.component.prop(prop) {
            let (place, _) = path.resolve(&target.scope.place, surface.data.root(), |_| {});
            if secret && !surface.typed_secrets.touch(&place) {
                surface.typed_secrets = Secrets::of(surface);
            }
            match surface.enter(&place, value.clone()) {
                Ok(changed) => {
                    surface.local.remove(&key);
                    self.mark(&Change::Data(id.clone(), changed));
                    return Some(());
                }
                // The user's text stays on screen even so.
                Err(reason) => fault = Some(fault_in(&target.component.id, &reason)),
            }
        }
        // A password that is shown and then edited is still one.
        let secret = secret || surface.local.get(&key).is_some_and(|before| before.secret);
        surface.local.insert(key, Local { value, replaces, secret });
        self.mark(&Change::Component(id.clone(), target.component.id.clone()));
        fault.map(|fault| self.report_fault(id, fault))
    }
}
