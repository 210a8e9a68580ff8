//! What each language implies about signatures and calls: constructors, receivers, enum members and element types.

use super::tree::{Kind, Node, Slot};
use crate::project::Language;

/// A field that is also a parameter of the constructor that its class implies.
#[derive(Clone, Copy, Debug)]
pub struct FieldParameter<'a> {
    /// The `Declare` of the field.
    pub field: Node<'a>,
    /// The name that a caller may use in place of the field's: `Field(alias="sessionId")`, or `id` for attrs' `_id`.
    pub alias: &'a str,
    pub is_positional: bool,
}

/// The value of the named argument `name`.
fn option<'a>(call: Node<'a>, name: &str) -> Option<Node<'a>> {
    call.all(Slot::Argument).find(|it| it.kind() == Kind::Entry && it.name() == name).map(Node::unnamed)
}

fn has_option(call: Node, name: &str, value: Kind) -> bool {
    option(call, name).is_some_and(|given| given.kind() == value)
}

impl<'a> Node<'a> {
    /// The fields of this class that a call fills if it has no constructor: those of a dataclass, a pydantic model, a
    /// `NamedTuple`, an attrs class, or a Rust tuple struct or variant. Inherited fields are not among them.
    pub fn field_parameters(self) -> Vec<FieldParameter<'a>> {
        match self.language() {
            Language::TypeScript => Vec::new(),
            Language::Rust => {
                let fields = self.children().filter_map(|binding| binding.child(Slot::Target));
                let numbered = fields.filter(|field| field.name().starts_with(|first: char| first.is_ascii_digit()));
                numbered.map(|field| FieldParameter { field, alias: field.name(), is_positional: true }).collect()
            }
            Language::Python => self.python_field_parameters(),
        }
    }

    fn python_field_parameters(self) -> Vec<FieldParameter<'a>> {
        // In `class Failure(Exception): code: int`, the call `Failure("text")` fills no field.
        let is_tuple = self.all(Slot::Base).any(|base| matches!(base.head_name(), "NamedTuple" | "Struct"));
        let mut takes_positions = (is_tuple || self.child(Slot::Decorator).is_some())
            && !self.all(Slot::Decorator).any(|decorator| has_option(decorator, "kw_only", Kind::True));
        let mut parameters = Vec::new();
        for binding in self.children().filter(|member| member.kind() == Kind::Binding) {
            let Some(field) = binding.child(Slot::Target) else { continue };
            let default = binding.child(Slot::Value).unwrap_or(binding);
            let is_field = match binding.child(Slot::Type).map(Self::head_name) {
                Some("KW_ONLY") => {
                    takes_positions = false;
                    false
                }
                Some(annotation) => annotation != "ClassVar",
                None => default.kind() == Kind::Call && matches!(default.head_name(), "ib" | "attrib" | "field"),
            };
            if is_field && !has_option(default, "init", Kind::False) {
                let alias = option(default, "alias").map_or(field.name().trim_start_matches('_'), Self::name);
                let is_positional = takes_positions && !has_option(default, "kw_only", Kind::True);
                parameters.push(FieldParameter { field, alias, is_positional });
            }
        }
        parameters
    }

    /// Whether this call runs the constructor of a base: `super(..)`, `super().__init__(..)` or `Base.__init__(self)`.
    pub fn calls_base_constructor(self) -> bool {
        self.child(Slot::Callee).is_some_and(|callee| match self.language() {
            Language::TypeScript => callee.kind() == Kind::Super,
            Language::Python => callee.kind() == Kind::Member && callee.name() == "__init__",
            Language::Rust => false,
        })
    }

    /// Whether this call of `function` has the receiver as its first argument, as `Base.method(self, x)` and
    /// `Type::method(&value, x)` do. The receiver is no `Parameter`.
    pub fn passes_receiver_to(self, function: Self) -> bool {
        if !function.parent().is_some_and(|owner| owner.kind().is_class()) {
            return false;
        }
        match self.language() {
            Language::TypeScript => false,
            Language::Rust => self.positional().count() > function.all(Slot::Parameter).count(),
            Language::Python => {
                let is_unbound = |decorator: Self| matches!(decorator.name(), "staticmethod" | "classmethod");
                let is_on_class = self.receiver().is_some_and(|it| it.kind() != Kind::Call && it.is_named_like_class());
                is_on_class && !function.all(Slot::Decorator).any(is_unbound)
            }
        }
    }

    /// `Client` and `_Base`, but not `client` or `CLIENT`.
    pub fn is_named_like_class(self) -> bool {
        let name = self.head_name().trim_start_matches('_');
        name.starts_with(char::is_uppercase) && (name.len() == 1 || name.contains(char::is_lowercase))
    }

    /// Whether this annotation may be what is left of `T[]`, `&[T]` or `{ [key: string]: T }`, which are all lowered to
    /// `T`. Only a bracket in the text around it tells.
    pub fn may_be_element_type(self) -> bool {
        let Some(annotated) = self.parent() else { return false };
        let start = self.earlier().next().map_or(annotated.span().start, |before| before.span().end);
        let end = self.later().next().map_or(annotated.span().end, |after| after.span().start);
        let offset = annotated.span().start;
        annotated
            .text()
            .get(start.saturating_sub(offset)..end.saturating_sub(offset))
            .is_none_or(|text| text.contains('['))
    }

    /// The method of this class that runs when an instance is called.
    pub fn call_operator(self) -> Option<Self> {
        if self.language() != Language::Python {
            return None;
        }
        self.children().find(|member| member.kind() == Kind::Function && member.name() == "__call__")
    }

    /// Whether this `Binding` declares a value of the class around it: a Rust variant, or a member of a Python enum.
    pub fn is_enum_member(self) -> bool {
        let Some(class) = self.parent().filter(|owner| owner.kind() == Kind::Class) else { return false };
        let is_enum = match self.language() {
            Language::TypeScript => false,
            Language::Rust => true,
            Language::Python => class.all(Slot::Base).any(|base| base.head_name().ends_with("Enum")),
        };
        is_enum && self.kind() == Kind::Binding && self.child(Slot::Type).is_none()
    }
}
