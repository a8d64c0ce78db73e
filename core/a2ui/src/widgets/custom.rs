use serde::Serialize;

use super::{Resolver, frame_bytes};
use crate::expr::Expr;
use crate::value::{Json, Value};

/// A component from one of the app's own catalogs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Custom {
    /// Its name in that catalog.
    pub name: String,
    /// The catalog's position among those that the app has registered.
    pub catalog: usize,
    /// Its resolved properties. A child is its position among the node's children, and an action
    /// is `true`.
    #[cfg_attr(test, ts(type = "Record<string, unknown>"))]
    pub props: Json,
}

impl Custom {
    pub(super) fn resolve(component: &mut Resolver, catalog: usize) -> Self {
        let own = component
            .source
            .props
            .iter()
            .filter(|(key, _)| !key.starts_with('@') && key != "weight");
        let props = own.map(|(key, expr)| {
            let value = match expr {
                Expr::Literal(_) | Expr::Binding(_) | Expr::Call(_) | Expr::Format(_) => {
                    component.entered(key).into_owned()
                }
                _ => resolve_structure(component, expr),
            };
            (key.clone(), value)
        });
        let props = Json(Value::Map(props.collect()));
        component.keep(frame_bytes(&props.0));
        Self { name: component.type_name().into(), catalog, props }
    }
}

/// Resolves a property that may hold children or actions at any depth.
fn resolve_structure(component: &mut Resolver, expr: &Expr) -> Value {
    let first_child = component.children.len();
    match expr {
        Expr::Action(_) => true.into(),
        Expr::Child(_) | Expr::Children(_) | Expr::Template(_) => {
            // The app's code cannot ask for other rows, so it gets them all, with no window.
            component.add_children(expr, None);
            let added = (first_child..component.children.len()).map(Value::from);
            if matches!(expr, Expr::Child(_)) { first_child.into() } else { added.collect() }
        }
        Expr::List(items) => items.iter().map(|item| resolve_structure(component, item)).collect(),
        Expr::Map(members) => {
            let resolved =
                members.iter().map(|(key, expr)| (key.clone(), resolve_structure(component, expr)));
            Value::Map(resolved.collect())
        }
        _ => {
            component.eval.owned(expr).unwrap_or_else(|stop| component.eval.note(stop).into_owned())
        }
    }
}
