//! Which part of a value is tainted: `{ user: { id: sid } }` has the path `user.id`, and `sid` itself the empty path.

/// Longer paths are followed through the heap, by the class or the record that has the field.
const MAX_LENGTH: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Selector<'a> {
    Field(&'a str),
    /// A place in a tuple or in a list that is written out.
    Position(u8),
    /// Any item of a container.
    Element,
}

impl<'a> Selector<'a> {
    /// The `0` of `pair.0` and `pair[0]` is a position.
    pub fn named(name: &'a str) -> Self {
        name.parse().map_or(Self::Field(name), Self::Position)
    }

    pub fn at(position: usize) -> Self {
        u8::try_from(position).map_or(Self::Element, Self::Position)
    }
}

/// The outermost selector comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path<'a>([Option<Selector<'a>>; MAX_LENGTH]);

impl<'a> Path<'a> {
    pub fn first(self) -> Option<Selector<'a>> {
        self.0[0]
    }

    pub fn is_empty(self) -> bool {
        self.first().is_none()
    }

    pub fn is_full(self) -> bool {
        self.0[MAX_LENGTH - 1].is_some()
    }

    /// The path in something that holds the value under `selector`. A full path stays as it is, so the holder stands
    /// for what it holds.
    pub fn inside(self, selector: Selector<'a>) -> Self {
        if self.is_full() { self } else { Self([Some(selector), self.0[0], self.0[1]]) }
    }

    fn rest(self) -> Self {
        Self([self.0[1], self.0[2], None])
    }

    /// The path in what a read of `selector` gives, if that is tainted.
    pub fn read(self, selector: Selector<'a>) -> Option<Self> {
        let is_taken = match (self.first()?, selector) {
            (Selector::Element, Selector::Position(_)) | (Selector::Position(_), Selector::Element) => true,
            (own, _) => own == selector,
        };
        match selector {
            _ if is_taken => Some(self.rest()),
            Selector::Element if self.is_full() => Some(self),
            _ => None,
        }
    }

    /// The same for `map["name"]` and `map.get("name")`, which may also be what was put there under a computed key.
    pub fn look_up(self, key: Selector<'a>) -> Option<Self> {
        self.read(key).or_else(|| (self.first()? == Selector::Element).then(|| self.rest()))
    }

    /// Whether it is the value itself, or a direct part of it.
    pub fn is_shallow(self) -> bool {
        self.rest().is_empty()
    }
}
