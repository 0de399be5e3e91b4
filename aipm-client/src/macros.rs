//! Macros that declare the API's requests, replies and string enums.

/// Declares a request: the struct, `new` over its required fields, a setter for each optional one
/// (on the request and on its `Call`), and its query, `Deserialize` and `JsonSchema` forms.
///
/// The heading gives the route: `Name: Get "/path" -> Reply`, and then any time limit of its own.
/// The calls in brackets after a type are [`Param`](crate::param::Param) builder calls.
macro_rules! request {
    (
        $(#[$doc:meta])*
        $name:ident: $method:ident $path:literal -> $reply:ty $(, $seconds:literal s)? {
            $( $(#[$rdoc:meta])* $required:ident: $rty:ident $([$($rrule:tt)*])?, )*
        }
        $(optional {
            $( $(#[$odoc:meta])* $optional:ident $(or $setter:ident)?: $oty:ident $([$($orule:tt)*])?, )*
        })?
        $(impl Request { $($item:item)* })?
    ) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $( $(#[$rdoc])* pub $required: $rty, )*
            $($( $(#[$odoc])* pub $optional: Option<$oty>, )*)?
        }

        impl $name {
            /// The request with no option set.
            #[allow(clippy::new_without_default)]
            pub fn new($($required: input!($rty)),*) -> Self {
                Self { $($required: $required.into(),)* $($($optional: None,)*)? }
            }
        }

        $($( setter!($(#[$odoc])* $name.$optional: $oty, $($setter)? $optional); )*)?

        impl $crate::Request for $name {
            type Reply = $reply;
            const METHOD: $crate::Method = $crate::Method::$method;
            const PATH: &'static str = $path;

            $(fn time_limit(&self) -> std::time::Duration {
                std::time::Duration::from_secs($seconds)
            })?

            $($($item)*)?
        }

        #[allow(unused_variables, unused_mut)]
        impl $crate::param::Fields for $name {
            fn write(&self, args: &mut $crate::param::Args) -> $crate::Result<()> {
                $( args.put(param!($required $($($rrule)*)?), Some(&self.$required))?; )*
                $($( args.put(param!($optional $($($orule)*)?), self.$optional.as_ref())?; )*)?
                Ok(())
            }

            fn read(source: &$crate::param::Source<'_>) -> $crate::Result<Self> {
                Ok(Self {
                    $( $required: source.require(param!($required $($($rrule)*)?))?, )*
                    $($( $optional: source.get(param!($optional $($($orule)*)?))?, )*)?
                })
            }

            fn params() -> Vec<$crate::param::Param> {
                let mut all = Vec::new();
                $( all.extend(<$rty as $crate::param::Field>::params(param!($required $($($rrule)*)?).required())); )*
                $($( all.extend(<$oty as $crate::param::Field>::params(param!($optional $($($orule)*)?))); )*)?
                all
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(arguments: D) -> Result<Self, D::Error> {
                $crate::request::from_arguments(arguments)
            }
        }

        #[cfg(feature = "schemars")]
        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                $crate::param::schema(&<Self as $crate::param::Fields>::params())
            }
        }
    };
}

/// Declares a request that acts, and so can also report what it changed.
macro_rules! action {
    (
        $(#[$doc:meta])*
        $name:ident: $method:ident $path:literal -> $reply:ty $(, $seconds:literal s)? {
            $($required:tt)*
        }
        $(optional { $($optional:tt)* })?
        $(impl Request { $($item:tt)* })?
    ) => {
        request! {
            $(#[$doc])*
            $name: $method $path -> $reply $(, $seconds s)? { $($required)* }
            optional {
                $($($optional)*)?
                /// Also reports what the action changed. *Extension.*
                observe: bool [extension()],
                /// How those changes are written. It implies `observe`. *Extension.*
                observe_format: TreeFormat [extension()],
            }
            $(impl Request { $($item)* })?
        }
    };
}

macro_rules! param {
    ($field:ident $($rule:ident($($value:expr),*)),*) => {
        $crate::param::Param::new(stringify!($field))$(.$rule($($value),*))*
    };
}

macro_rules! setter {
    ($(#[$doc:meta])* $request:ident.$field:ident: $ty:ident, $setter:ident $($shadowed:ident)?) => {
        impl $request {
            $(#[$doc])*
            #[must_use]
            pub fn $setter(mut self, value: input!($ty)) -> Self {
                self.$field = Some(value.into());
                self
            }
        }

        #[cfg(feature = "http")]
        impl<C> $crate::Call<'_, $request, C> {
            $(#[$doc])*
            pub fn $setter(self, value: input!($ty)) -> Self {
                Self { request: self.request.$setter(value), ..self }
            }
        }
    };
}

/// The type that a setter takes. Numbers stay exact, since a literal does not infer through `Into`.
#[rustfmt::skip]
macro_rules! input {
    (String) => { impl Into<String> };
    (PathBuf) => { impl Into<PathBuf> };
    (Window) => { impl Into<Window> };
    (Element) => { impl Into<Element> };
    (Values) => { impl Into<$crate::Values> };
    (NoteMark) => { impl Into<NoteMark> };
    (StepList) => { impl Into<Vec<$crate::api::Step>> };
    ($other:ident) => { $other };
}

/// Declares a reply. A field at its default is left out of the JSON unless marked `[always]` or
/// `[required]`, without which the reply is no answer. `as` gives a wire name that differs.
macro_rules! reply {
    ($(
        $(#[$doc:meta])*
        $name:ident {
            $( $(#[$fdoc:meta])* $field:ident: $ty:ty $(as $wire:literal)? $([$always:ident])?, )*
        }
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $( $(#[$fdoc])* pub $field: $ty, )*
            /// What the body held besides the fields above, and which of them it lacked.
            pub extra: $crate::Extra,
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(body: D) -> Result<Self, D::Error> {
                let mut extra = $crate::Extra::of(serde::Deserialize::deserialize(body)?);
                Ok(Self { $( $field: extra.take(first!($($wire,)? stringify!($field))), )* extra })
            }
        }

        impl $crate::extra::Reply for $name {
            fn lacking(&self) -> Option<&'static str> {
                $(
                    let name = first!($($wire,)? stringify!($field));
                    if stringify!($($always)?) == "required" && self.extra.lacks(name) {
                        return Some(name);
                    }
                )*
                None
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let mut body = self.extra.writer(serializer)?;
                $(
                    let always = !stringify!($($always)?).is_empty();
                    body.field(first!($($wire,)? stringify!($field)), &self.$field, always)?;
                )*
                body.end()
            }
        }
    )*};
}

macro_rules! first {
    ($first:expr $(, $rest:expr)*) => {
        $first
    };
}

/// Declares an enum of words. A variant is sent as its first word, or without one as its own name;
/// the other words are accepted. In a reply, a word that is not listed reads as `None` and stays in
/// the reply's `extra`.
macro_rules! string_enum {
    (
        $(#[$doc:meta])*
        $name:ident { $( $(#[$vdoc:meta])* $variant:ident $(= $word:literal $(| $alias:literal)*)?, )* }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $( $(#[$vdoc])* $(#[serde(rename = $word $(, alias = $alias)*)])? $variant, )*
        }

        impl $name {
            #[doc(hidden)]
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The word on the wire.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => first!($($word,)? stringify!($variant)),)* }
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::Error;

            /// Takes the word in any letter case.
            fn from_str(text: &str) -> $crate::Result<Self> {
                $(
                    let words = [Self::$variant.as_str(), $($($alias),*)?];
                    if words.iter().any(|word| word.eq_ignore_ascii_case(text)) {
                        return Ok(Self::$variant);
                    }
                )*
                let words = std::collections::BTreeSet::from([$(Self::$variant.as_str()),*]);
                let message = format!("{text:?} is no {}", stringify!($name));
                Err($crate::Error::new($crate::ErrorKind::InvalidParams, message)
                    .with_next_action(format!("Use one of {}.", Vec::from_iter(words).join(", "))))
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.as_str().to_owned()
            }
        }

        impl $crate::scalar::Word for $name {
            const KIND: $crate::param::Kind = $crate::param::Kind::OneOf(&[
                $(first!($($word,)? stringify!($variant)), $($($alias,)*)?)*
            ]);
        }
    };
}
