//! A component's properties after validation: the one form that every version decodes into.

use crate::pointer::Path;
use crate::value::{Str, Value};

pub(crate) type Members = Vec<(Str, Expr)>;

pub(crate) fn member<'a>(members: &'a [(Str, Expr)], name: &str) -> Option<&'a Expr> {
    members.iter().find(|(key, _)| key == name).map(|(_, expr)| expr)
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expr {
    Literal(Value),
    Binding(Box<Path>),
    Call(Box<Call>),
    /// The parts of a `formatString` template.
    Format(Vec<Expr>),
    List(Vec<Expr>),
    Map(Members),
    Child(Str),
    Children(Vec<Str>),
    Template(Box<Template>),
    Action(Box<Action>),
    /// A call that cannot be made, and why.
    Failed(Box<str>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Template {
    pub component: Str,
    pub rows: Path,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    Event { name: Str, context: Members, user_message: Option<Expr> },
    Call(Expr),
}

impl Action {
    pub(crate) fn event_name(&self) -> Option<&str> {
        match self {
            Self::Event { name, .. } => Some(name),
            Self::Call(_) => None,
        }
    }

    /// Whether it goes to the agent. The others run on the device.
    pub(crate) fn is_for_agent(&self) -> bool {
        match self {
            Self::Event { .. } => true,
            Self::Call(Expr::Call(call)) => {
                matches!(call.function, Function::Remote(Remote { module: None, .. }))
            }
            Self::Call(_) => false,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Call {
    pub function: Function,
    pub args: Members,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Function {
    Builtin(Builtin),
    Remote(Remote),
}

/// A function that runs in the app's module on the page, or in the agent.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Remote {
    pub name: Str,
    pub catalog_id: Str,
    /// The app's module to ask first.
    pub module: Option<usize>,
    pub needs_gesture: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    Required,
    Regex,
    Length,
    Numeric,
    Email,
    FormatString,
    FormatNumber,
    FormatCurrency,
    FormatDate,
    Pluralize,
    OpenUrl,
    And,
    Or,
    Not,
    Capitalize,
    Index,
}

impl Expr {
    pub(crate) fn literal(&self) -> Option<&Value> {
        match self {
            Self::Literal(value) => Some(value),
            _ => None,
        }
    }

    pub(crate) fn literal_str(&self) -> Option<&str> {
        self.literal()?.as_str()
    }

    pub(crate) fn members(&self) -> &[(Str, Expr)] {
        match self {
            Self::Map(members) => members,
            _ => &[],
        }
    }

    pub(crate) fn items(&self) -> &[Expr] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    /// The arguments, if this is a call to `builtin`.
    pub(crate) fn arguments_of(&self, builtin: Builtin) -> Option<&[(Str, Expr)]> {
        match self {
            Self::Call(call) if call.function == Function::Builtin(builtin) => Some(&call.args),
            _ => None,
        }
    }

    /// Calls `visit` with this and with each expression inside it.
    pub(crate) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        let (items, members): (&[Expr], &[(Str, Expr)]) = match self {
            Self::Format(items) | Self::List(items) => (items, &[]),
            Self::Map(members) => (&[], members),
            Self::Call(call) => (&[], &call.args),
            Self::Action(action) => match &**action {
                Action::Event { context, user_message, .. } => (user_message.as_slice(), context),
                Action::Call(call) => (std::slice::from_ref(call), &[]),
            },
            _ => (&[], &[]),
        };
        items.iter().chain(members.iter().map(|(_, expr)| expr)).for_each(|expr| expr.walk(visit));
    }

    pub(crate) fn has_children(&self) -> bool {
        let mut found = false;
        self.each_child(&mut |_, _| found = true);
        found
    }

    /// Calls `visit` with each component that this refers to, and the rows that repeat it.
    pub(crate) fn each_child<'a>(&'a self, visit: &mut impl FnMut(&'a Str, Option<&'a Path>)) {
        match self {
            Self::Child(id) => visit(id, None),
            Self::Children(ids) => ids.iter().for_each(|id| visit(id, None)),
            Self::Template(template) => visit(&template.component, Some(&template.rows)),
            Self::List(items) => items.iter().for_each(|item| item.each_child(visit)),
            Self::Map(members) => members.iter().for_each(|(_, expr)| expr.each_child(visit)),
            _ => {}
        }
    }
}
