//! The types of a model's values. A value is a fixed number of 64-bit words.

pub(crate) type ClassId = usize;
pub(crate) type VariableId = usize;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    /// No value has this type: it is that of an empty list's items, or of a call that never returns.
    Never,
    None,
    Bool,
    Int,
    Float,
    /// The number of a text in the model's table of texts.
    Text,
    Enum(usize),
    /// The row of an agent, a cell, a link or the world. Row 0 is `None`.
    Ref(ClassId),
    /// One of the classes whose bits are set.
    Class(u128),
    /// A flag and then the value, or only the row if it is a reference.
    Optional(Box<Type>),
    Tuple(Vec<Type>),
    /// A vector or a message, with the types of its fields.
    Record(usize, Vec<Type>),
    /// A local list, by its number in the worker's pool.
    List(Box<ListType>),
    /// A list that is a variable, by its owner's row.
    StoredList(VariableId, Box<Type>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ListType {
    pub item: Type,
    /// The place that makes the list. Its items' type is widened there if others are put in later.
    pub origin: Option<u64>,
    /// Set for a constant of the module, and for a copy that would not pass changes on.
    pub is_read_only: bool,
}

/// What one word of a value holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum WordType {
    Bool,
    Int,
    Float,
    Text,
    Enum(usize),
    Ref {
        class: ClassId,
        is_optional: bool,
    },
    /// A word that no variable can hold.
    Local,
}

impl WordType {
    /// In a column.
    pub fn bytes(self) -> usize {
        match self {
            Self::Bool | Self::Enum(_) => 1,
            Self::Text | Self::Ref { .. } => 4,
            Self::Int | Self::Float | Self::Local => 8,
        }
    }
}

impl Type {
    pub fn list(item: Self) -> Self {
        Self::List(Box::new(ListType { item, origin: None, is_read_only: false }))
    }

    pub fn optional(self) -> Self {
        match self {
            Self::Never | Self::None => Self::None,
            Self::Optional(_) => self,
            _ => Self::Optional(Box::new(self)),
        }
    }

    pub fn words(&self) -> Vec<WordType> {
        match self {
            Self::Bool => vec![WordType::Bool],
            Self::Int => vec![WordType::Int],
            Self::Float => vec![WordType::Float],
            Self::Text => vec![WordType::Text],
            Self::Enum(id) => vec![WordType::Enum(*id)],
            Self::Ref(class) => vec![WordType::Ref { class: *class, is_optional: false }],
            Self::Optional(inner) => match **inner {
                Self::Ref(class) => vec![WordType::Ref { class, is_optional: true }],
                _ => [vec![WordType::Bool], inner.words()].concat(),
            },
            Self::Tuple(parts) | Self::Record(_, parts) if !parts.is_empty() => {
                parts.iter().flat_map(Self::words).collect()
            }
            Self::Tuple(_) | Self::Record(..) => vec![WordType::Bool],
            Self::Never | Self::None | Self::Class(_) | Self::List(_) | Self::StoredList(..) => {
                vec![WordType::Local]
            }
        }
    }

    pub fn width(&self) -> usize {
        self.words().len()
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Bool | Self::Int | Self::Float)
    }

    /// The type of its items, if it is a list of either sort.
    pub fn item(&self) -> Option<&Self> {
        match self {
            Self::List(list) => Some(&list.item),
            Self::StoredList(_, item) => Some(item),
            _ => None,
        }
    }

    /// Without `| None`.
    pub fn required(&self) -> &Self {
        if let Self::Optional(inner) = self { inner } else { self }
    }

    fn parts(&self) -> &[Self] {
        match self {
            Self::Optional(inner) | Self::StoredList(_, inner) => std::slice::from_ref(inner),
            Self::List(list) => std::slice::from_ref(&list.item),
            Self::Tuple(parts) | Self::Record(_, parts) => parts,
            _ => &[],
        }
    }

    /// Whether it or any type within it passes `test`.
    pub fn holds(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.holds(test))
    }

    pub fn holds_local_list(&self) -> bool {
        self.holds(&|part| matches!(part, Self::List(_)))
    }

    /// How many types it is made of.
    pub fn size(&self) -> usize {
        1 + self.parts().iter().map(Self::size).sum::<usize>()
    }

    /// Whether they are equal, wherever their lists were made.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::List(one), Self::List(other)) => one.item.is_like(&other.item),
            (Self::Optional(one), Self::Optional(other)) => one.is_like(other),
            (Self::Tuple(one), Self::Tuple(other)) => {
                one.len() == other.len() && one.iter().zip(other).all(|(one, other)| one.is_like(other))
            }
            _ => self == other,
        }
    }
}
