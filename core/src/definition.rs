//! One way to declare a definition, so that each setting's meaning, default and range stand together.

/// Declares a public struct of settings, with its `Default`, serde, and a private `check_ranges`.
///
/// A field reads `name: Type = default`, and a number adds `=> [low, high, "unit"]`, which is checked and appended to its
/// documentation. An `Option<Fx>` is checked when it is `Some`.
macro_rules! definition {
    (
        $(#[$meta:meta])*
        pub struct $name:ident {
            $($(#[$field_meta:meta])* $field:ident: $type:ty = $default:expr $(=> [$low:literal, $high:literal, $unit:literal])?,)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct $name {
            $(
                $(#[$field_meta])*
                $(#[doc = concat!("\n\nFrom ", stringify!($low), " to ", stringify!($high), " ", $unit)])?
                pub $field: $type,
            )+
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default),+ }
            }
        }

        impl $name {
            pub(crate) fn check_ranges(&self) -> Result<(), $crate::Invalid> {
                $($(if let Some(value) = Option::<$crate::math::Fx>::from(self.$field) {
                    $crate::Invalid::range(stringify!($field), value, $crate::fx!($low), $crate::fx!($high), $unit)?;
                })?)+
                Ok(())
            }
        }
    };
}
pub(crate) use definition;
