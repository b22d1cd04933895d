//! `core`'s unstable description of a type.

use core::mem::type_info::{Type, TypeKind};

use crate::launch::{mix, mix_text};

/// Adds a `T` to a fingerprint's hash, down to the names and types of its fields.
pub(crate) const fn mix_fields<T>(hash: u64) -> u64 {
    mix_type(hash, Type::of::<T>())
}

const fn mix_type(hash: u64, of: Type) -> u64 {
    let mut fields = match of.kind {
        TypeKind::Int(int) => {
            return mix(mix_text(hash, if int.signed { "i" } else { "u" }), int.bits as u64);
        }
        TypeKind::Float(float) => return mix(mix_text(hash, "f"), float.bits as u64),
        TypeKind::Array(array) => {
            return mix_type(mix(hash, array.len as u64), array.element_ty.info());
        }
        TypeKind::Struct(of) => of.fields,
        TypeKind::Union(of) => of.fields,
        _ => &[],
    };
    let mut hash = mix(hash, fields.len() as u64);
    while let [field, tail @ ..] = fields {
        hash = mix_type(mix(mix_text(hash, field.name), field.offset as u64), field.ty.info());
        fields = tail;
    }
    hash
}
