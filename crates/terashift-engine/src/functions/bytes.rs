//! Hash and VARBYTE functions.

use base64::prelude::{BASE64_STANDARD, Engine};
use md5::{Digest, Md5};
use sha1::Sha1;
use sha2::{Sha224, Sha256, Sha384, Sha512};

use super::Operator;
use super::signature::{
    A_BIGINT, A_TEXT, AN_INT, ANY, BIGINT, BYTES, INT, Returns, TEXT, TEXT_OR_BYTES,
};
use super::table::{Function, invalid_argument, mapped};
use crate::error::{EngineError, Result};
use crate::types::kernel::{self, Row};
use crate::types::{SqlType, Typed, Value};

const SOME_BYTES: Returns = Returns::Type(SqlType::BYTES);

const fn hex_digits(count: u32) -> Returns {
    Returns::Type(SqlType::varchar(count))
}

pub(super) const FUNCTIONS: &[Function] = &[
    mapped("md5", &[TEXT], hex_digits(32), |row| Ok(hex::encode(Md5::digest(row.bytes(0))).into())),
    mapped("sha sha1 func_sha1", &[TEXT], hex_digits(40), |row| {
        Ok(hex::encode(Sha1::digest(row.bytes(0))).into())
    }),
    mapped("sha2", &[TEXT_OR_BYTES, INT], hex_digits(128), |row| {
        Ok(Value::from(match row.int(1) {
            224 => hex::encode(Sha224::digest(row.bytes(0))),
            0 | 256 => hex::encode(Sha256::digest(row.bytes(0))),
            384 => hex::encode(Sha384::digest(row.bytes(0))),
            512 => hex::encode(Sha512::digest(row.bytes(0))),
            _ => String::new(),
        }))
    }),
    mapped("crc32", &[TEXT], hex_digits(8), |row| {
        Ok(format!("{:08x}", crc32fast::hash(row.bytes(0))).into())
    }),
    mapped("fnv_hash", &[ANY, BIGINT], A_BIGINT, fnv_hash).optional(1),
    mapped("to_hex", &[INT], hex_digits(8), |row| Ok(format!("{:x}", row.int(0) as i32).into())),
    mapped("to_hex", &[BIGINT], hex_digits(16), |row| Ok(format!("{:x}", row.int(0)).into())),
    mapped("to_hex", &[BYTES], A_TEXT, |row| Ok(hex::encode(row.bytes(0)).into())),
    mapped("from_hex", &[TEXT], SOME_BYTES, |row| from_digits(row.text(0), 16)),
    mapped("to_varbyte", &[TEXT, TEXT], SOME_BYTES, |row| {
        match row.text(1).to_ascii_lowercase().as_str() {
            "hex" => from_digits(row.text(0), 16),
            "binary" => from_digits(row.text(0), 2),
            "base64" => BASE64_STANDARD
                .decode(row.text(0))
                .map(Value::from)
                .map_err(|_| invalid_argument("invalid base64")),
            "utf8" | "utf-8" => Ok(Value::Bytes(row.bytes(0).into())),
            other => Err(unknown_format(other)),
        }
    }),
    mapped("from_varbyte", &[BYTES, TEXT], A_TEXT, |row| {
        match row.text(1).to_ascii_lowercase().as_str() {
            "hex" => Ok(hex::encode(row.bytes(0)).into()),
            "base64" => Ok(BASE64_STANDARD.encode(row.bytes(0)).into()),
            "binary" => {
                Ok(row.bytes(0).iter().map(|byte| format!("{byte:08b}")).collect::<String>().into())
            }
            "utf8" | "utf-8" => str::from_utf8(row.bytes(0))
                .map(Value::from)
                .map_err(|_| invalid_argument("invalid UTF-8 bytes")),
            other => Err(unknown_format(other)),
        }
    }),
    mapped("getbit", &[BYTES, INT], AN_INT, |row| {
        let byte =
            usize::try_from(row.int(1)).ok().and_then(|bit| row.bytes(0).iter().nth_back(bit / 8));
        let byte = byte.ok_or_else(|| invalid_argument("the bit index is out of range"))?;
        Ok((i64::from(*byte) >> (row.int(1) % 8) & 1).into())
    }),
];

pub(super) fn bitwise(operator: Operator, left: Typed, right: Typed) -> Result<Typed> {
    let ty = left.ty;
    Ok(kernel::values(operator.to_string(), vec![left, BYTES.convert(right)?], ty, move |row| {
        if row.bytes(0).len() != row.bytes(1).len() {
            return Err(invalid_argument("the VARBYTE operands differ in length"));
        }
        let combine = |(a, b): (&u8, &u8)| match operator {
            Operator::BitAnd => a & b,
            Operator::BitOr => a | b,
            _ => a ^ b,
        };
        Ok(row.bytes(0).iter().zip(row.bytes(1)).map(combine).collect::<Vec<_>>().into())
    }))
}

fn unknown_format(name: &str) -> EngineError {
    invalid_argument(format!("invalid VARBYTE format \"{name}\""))
}

/// Digits that do not fill a byte make the first one.
fn from_digits(digits: &str, radix: u32) -> Result<Value<'static>> {
    let byte = |chunk: &[u8]| {
        chunk
            .iter()
            .try_fold(0, |byte, digit| Some(byte * radix + char::from(*digit).to_digit(radix)?))
            .map(|byte| byte as u8)
    };
    let bytes: Option<Vec<u8>> =
        digits.as_bytes().rchunks(8 / radix.ilog2() as usize).rev().map(byte).collect();
    bytes
        .map(Value::from)
        .ok_or_else(|| invalid_argument(format!("invalid digit for base {radix} in \"{digits}\"")))
}

/// 64-bit FNV-1a over the value as it is stored.
fn fnv_hash(row: &Row) -> Result<Value<'static>> {
    const OFFSET_BASIS: i64 = 0xcbf2_9ce4_8422_2325_u64.cast_signed();
    const PRIME: i64 = 0x0100_0000_01b3;
    let ty = row.ty(0);
    let bytes = match ty {
        SqlType::Char { length, .. } => format!("{:1$}", row.text(0), length as usize).into_bytes(),
        SqlType::Varchar { .. } | SqlType::Varbyte { .. } => row.bytes(0).to_vec(),
        _ if ty.is_integer() => {
            row.int(0).to_le_bytes()[..ty.arrow_type().primitive_width().unwrap_or(8)].to_vec()
        }
        _ => {
            return Err(EngineError::not_modelled(format!(
                "FNV_HASH of {ty}, whose stored form is not documented"
            )));
        }
    };
    Ok(bytes
        .iter()
        .fold(row.int_or(1, OFFSET_BASIS), |hash, byte| {
            (hash ^ i64::from(*byte)).wrapping_mul(PRIME)
        })
        .into())
}
