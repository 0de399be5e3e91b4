/// A struct literal for the client's replies, which are `#[non_exhaustive]`. Fields that are left
/// out keep their defaults, and a `T` fills an `Option<T>`.
macro_rules! make {
    ($reply:ty { $($field:ident $(: $value:expr)?),* $(,)? }) => {{
        let mut reply = <$reply>::default();
        $( reply.$field = make!(@value $field $($value)?).into(); )*
        reply
    }};
    (@value $field:ident) => { $field };
    (@value $field:ident $value:expr) => { $value };
}
