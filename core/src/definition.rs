//! One way to declare a definition, so that each setting's meaning, default and range stand together.

/// Declares a public struct of settings, with its `Default`, its bytes in every format, and a private `check_ranges`.
///
/// A field reads `name: Type = default`, and a number adds `=> [low, high, "unit"]`, which is checked and appended to its
/// documentation. An `Option<Fx>` is checked when it is `Some`.
///
/// A default never changes, since format 2 leaves it out. A range is the newest edition's and may change, since the
/// format-1 mirror keeps that of physics 1. docs/revisions.md says how to add a field.
macro_rules! definition {
    (
        $(#[$meta:meta])*
        pub struct $name:ident {
            $($(#[$field_meta:meta])* $field:ident: $type:ty = $default:expr $(=> [$low:literal, $high:literal, $unit:literal])?,)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct $name {
            $(
                $(#[$field_meta])*
                $(#[doc = concat!("\n\nFrom ", stringify!($low), " to ", stringify!($high), " ", $unit)])?
                pub $field: $type,
            )+
        }

        impl Default for $name {
            #[inline(never)]
            fn default() -> Self {
                Self { $($field: $default),+ }
            }
        }

        $crate::format::record! {
            $name { $($field),+ }
            with {
                const RANGES: &'static [$crate::format::Range] = &[$($($crate::format::Range {
                    field: stringify!($field),
                    low: $crate::fx!($low),
                    high: $crate::fx!($high),
                    unit: $unit,
                },)?)+];
            }
        }

        impl $name {
            /// Fails for a number that no edition allows.
            pub(crate) fn check_ranges(&self) -> Result<(), $crate::Invalid> {
                $crate::format::check_ranges(self)
            }
        }
    };
}
pub(crate) use definition;
