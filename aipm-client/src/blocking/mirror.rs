//! Declares a blocking type's methods from their async namesakes.

/// Takes the methods that give another handle, those that block, and those that block and then give
/// an iterator.
macro_rules! mirror {
    (
        $name:ident
        makes { $( fn $maker:ident($($marg:ident: $mty:ty),*) -> $made:ident; )* }
        blocks { $( fn $method:ident($($arg:ident: $ty:ty),*) -> $output:ty; )* }
        subscribes { $( fn $stream:ident() -> $item:ty; )* }
    ) => {
        impl $name {
            $(
                #[doc = mirror!(link $name $maker)]
                #[must_use = "it changes nothing, and gives another handle"]
                pub fn $maker(&self, $($marg: $mty),*) -> $made {
                    $made { inner: self.inner.$maker($($marg),*), runtime: self.runtime.clone() }
                }
            )*
            $(
                #[doc = mirror!(link $name $method)]
                #[doc = "\n# Errors\n\nAs there."]
                pub fn $method(&self, $($arg: $ty),*) -> Result<$output> {
                    self.runtime.block_on(self.inner.$method($($arg),*))
                }
            )*
            $(
                #[doc = mirror!(link $name $stream)]
                #[doc = "\n# Errors\n\nAs there."]
                pub fn $stream(&self) -> Result<Subscription<$item>> {
                    let stream = self.runtime.block_on(self.inner.$stream())?;
                    Ok(Subscription::new(stream, &self.runtime))
                }
            )*
        }
    };
    (link $name:ident $method:ident) => {
        concat!(
            "See the async [`", stringify!($method), "`](crate::",
            stringify!($name), "::", stringify!($method), ")."
        )
    };
}
