//! Stores what the user enters: in the data if the property is bound, and beside it if it is not.

use std::sync::Arc;

use super::{NodeKey, View};
use crate::catalog::Implementation;
use crate::eval::Evaluator;
use crate::expr::Expr;
use crate::limits;
use crate::model::{Change, Component, Local, Scope, Secrets};
use crate::problem::fault_in;
use crate::value::{Str, Value};
use crate::widgets::{Edit, Resolver};

/// The component and the row that a node shows.
pub(super) struct Target {
    pub surface: Str,
    pub component: Arc<Component>,
    pub scope: Arc<Scope>,
}

impl View<'_> {
    /// Refresh the view first, because rows may have moved since its last patch.
    pub(super) fn target(&self, key: NodeKey) -> Option<Target> {
        let (surface, node) = self.state().forest.node(key)?;
        let component = self.engine.model.surface(surface)?.component(&node.component)?.clone();
        Some(Target { surface: surface.clone(), component, scope: node.scope.clone() })
    }

    pub(super) fn resolver<'a>(&'a self, target: &'a Target) -> Option<Resolver<'a>> {
        let surface = self.engine.model.surface(&target.surface)?;
        let eval = Evaluator::new(&self.engine.env, &target.surface, surface, &target.scope);
        Some(Resolver::new(eval, &target.component, &target.scope))
    }

    pub(super) fn edit(&mut self, key: NodeKey, edit: Edit) -> Option<()> {
        self.refresh();
        let target = self.target(key)?;
        let (_, node) = self.state().forest.node(key)?;
        let (property, value) = node.props.widget.accept(edit, &self.engine.env.locale)?;
        self.store(&target, property, value)
    }

    /// The app's component may write any value, but only to a declared property that holds data.
    pub(super) fn edit_custom(&mut self, key: NodeKey, property: &str, value: Value) -> Option<()> {
        self.refresh();
        let target = self.target(key)?;
        let kind = &target.component.kind;
        let is_declared = matches!(kind.implementation, Implementation::Custom(_))
            && !property.starts_with('@')
            && kind.properties.fields.iter().any(|field| field.key == property);
        let is_structural = matches!(
            target.component.prop(property),
            Some(Expr::Action(_) | Expr::Child(_) | Expr::Children(_) | Expr::Template(_))
        );
        (is_declared && !is_structural).then(|| self.store(&target, property, value))?
    }

    fn store(&mut self, target: &Target, property: &str, value: Value) -> Option<()> {
        if value.bytes() > limits::ACTION_BYTES || value.depth() > limits::PATH_SEGMENTS {
            return None;
        }
        let mut resolver = self.resolver(target)?;
        let (key, replaces) = (resolver.local_key(property), resolver.value(property).into_owned());
        let (id, is_obscured) = (&target.surface, target.component.is_obscured());
        let surface = self.engine.model.surfaces.get_mut(id)?;
        let mut fault = None;
        if let Some(Expr::Binding(path)) = target.component.prop(property) {
            let (place, _) = path.resolve(&target.scope.place, surface.data.root(), |_| {});
            if is_obscured && !surface.typed_secrets.touch(&place) {
                surface.typed_secrets = Secrets::of(surface);
            }
            match surface.enter(&place, value.clone()) {
                Ok(changed) => {
                    surface.local.remove(&key);
                    self.engine.mark(&Change::Data(id.clone(), changed));
                    return Some(());
                }
                // The data cannot take the value, so it is kept beside it and stays on screen.
                Err(reason) => fault = Some(fault_in(&target.component.id, &reason)),
            }
        }
        // A password stays secret even if the agent reveals the field and the user then edits it.
        let secret = is_obscured || surface.local.get(&key).is_some_and(|before| before.secret);
        surface.local.insert(key, Local { value, replaces, secret });
        self.engine.mark(&Change::Component(id.clone(), target.component.id.clone()));
        fault.map(|fault| self.engine.report_fault(id, fault))
    }
}
