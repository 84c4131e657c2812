//! Trait implementations that all layers repeat.

/// Makes a generic struct with a `reason` field an error that reads as, and converts into, that
/// reason. Derives would put bounds on the value that it hands back.
#[doc(hidden)]
#[macro_export]
macro_rules! impl_rejection {
    ($name:ident, $reason:ty) => {
        impl<T> std::fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name))
                    .field("reason", &self.reason)
                    .finish_non_exhaustive()
            }
        }

        impl<T> std::fmt::Display for $name<T> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(&self.reason, f)
            }
        }

        impl<T> std::error::Error for $name<T> {
            fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
                std::error::Error::source(&self.reason)
            }
        }

        impl<T> From<$name<T>> for $reason {
            fn from(rejected: $name<T>) -> Self {
                rejected.reason
            }
        }
    };
}

/// Implements `Clone` field by field, so that `clone_from` reuses each field's memory, which a
/// derived one does not. Rollback depends on that.
#[doc(hidden)]
#[macro_export]
macro_rules! impl_reusing_clone {
    ($name:ident $(<$param:ident>)? { $($field:ident),+ $(,)? }) => {
        impl$(<$param: Clone>)? Clone for $name$(<$param>)? {
            fn clone(&self) -> Self {
                Self { $($field: Clone::clone(&self.$field)),+ }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)+
            }
        }
    };
}
