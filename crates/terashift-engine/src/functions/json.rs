//! Functions over JSON text and SUPER values.

use itertools::Itertools;
use serde_json::Value as Json;

use super::Operator;
use super::signature::{
    A_BOOLEAN, A_SUPER, A_TEXT, AN_INT, ANY, BIGINT, BOOLEAN, INT, Returns, SUPER, TEXT,
};
use super::table::{Call, Function, built, invalid_argument, mapped, no_such_function};
use crate::error::Result;
use crate::types::decimal::Decimal;
use crate::types::kernel::{self, Nulls, Row};
use crate::types::{SqlType, Typed, Value, json_of, parse_json};

pub(super) const FUNCTIONS: &[Function] = &[
    mapped("is_valid_json can_json_parse", &[TEXT], A_BOOLEAN, |row| {
        Ok(json(row, 0).is_ok().into())
    }),
    mapped("is_valid_json_array", &[TEXT], A_BOOLEAN, |row| {
        Ok(json(row, 0).is_ok_and(|json| json.is_array()).into())
    }),
    mapped("json_array_length", &[TEXT, BOOLEAN], AN_INT, |row| {
        leniently(row, array_in_text(row).map(|items| Value::count(items.len())))
    })
    .optional(1),
    mapped("json_extract_array_element_text", &[TEXT, INT, BOOLEAN], A_TEXT, |row| {
        leniently(
            row,
            array_in_text(row).map(|items| {
                as_text(usize::try_from(row.int(1)).ok().and_then(|at| items.get(at)))
            }),
        )
    })
    .optional(1),
    built("json_extract_path_text", &[TEXT, ANY], extract_path).variadic(),
    mapped("json_parse", &[TEXT], A_SUPER, |row| Ok(json(row, 0)?.to_string().into())),
    mapped("json_serialize", &[SUPER], A_TEXT, |row| Ok(row.value(0))),
    mapped("json_serialize_to_varbyte", &[SUPER], Returns::Type(SqlType::BYTES), |row| {
        Ok(Value::Bytes(row.bytes(0).into()))
    }),
    mapped("json_size", &[SUPER], AN_INT, |row| Ok(Value::count(row.text(0).len()))),
    mapped("json_typeof", &[SUPER], A_TEXT, |row| {
        Ok(Value::from(match json(row, 0)? {
            Json::Null => "null",
            Json::Bool(_) => "boolean",
            Json::Number(_) => "number",
            Json::String(_) => "string",
            Json::Array(_) => "array",
            Json::Object(_) => "object",
        }))
    }),
    mapped("is_array", &[SUPER], A_BOOLEAN, |row| is(row, Json::is_array)),
    mapped("is_object", &[SUPER], A_BOOLEAN, |row| is(row, Json::is_object)),
    mapped("is_boolean", &[SUPER], A_BOOLEAN, |row| is(row, Json::is_boolean)),
    mapped("is_varchar", &[SUPER], A_BOOLEAN, |row| is(row, Json::is_string)),
    mapped("is_char", &[SUPER], A_BOOLEAN, |row| {
        is(row, |json| json.as_str().is_some_and(str::is_ascii))
    }),
    mapped("is_scalar", &[SUPER], A_BOOLEAN, |row| {
        is(row, |json| !json.is_array() && !json.is_object())
    }),
    mapped("is_decimal is_float", &[SUPER], A_BOOLEAN, |row| is(row, Json::is_number)),
    mapped("is_bigint", &[SUPER], A_BOOLEAN, |row| is(row, Json::is_i64)),
    mapped("is_integer", &[SUPER], A_BOOLEAN, |row| Ok(row.text(0).parse::<i32>().is_ok().into())),
    mapped("is_smallint", &[SUPER], A_BOOLEAN, |row| Ok(row.text(0).parse::<i16>().is_ok().into())),
    mapped("decimal_scale", &[SUPER], AN_INT, |row| {
        Ok(Decimal::parse(row.text(0)).map(|number| Value::count(number.split().1.len())).into())
    }),
    mapped("decimal_precision", &[SUPER], AN_INT, |row| {
        Ok(Decimal::parse(row.text(0))
            .map(Decimal::split)
            .map(|(whole, fraction)| Value::count(whole.len() + fraction.len()))
            .into())
    }),
    mapped("get_array_length", &[SUPER], AN_INT, |row| {
        Ok(array(row, 0).map(|items| Value::count(items.len())).into())
    }),
    mapped("get_number_attributes", &[SUPER], AN_INT, |row| {
        Ok(json(row, 0)?.as_object().map(|members| Value::count(members.len())).into())
    }),
    built("array", &[ANY], |call| Ok(construct(call, |values| Ok(values.into()))))
        .optional(1)
        .variadic(),
    built("object", &[ANY], |call| Ok(construct(call, object))).optional(1).variadic(),
    mapped("split_to_array", &[TEXT, TEXT], A_SUPER, |row| {
        Ok(held(Some(row.text(0).split(row.text_or(1, ",")).collect())))
    })
    .optional(1),
    mapped("subarray", &[SUPER, INT, INT], A_SUPER, |row| {
        let count = |value: i64| usize::try_from(value).unwrap_or(0);
        Ok(held(array(row, 0).map(|items| {
            items.into_iter().skip(count(row.int(1))).take(count(row.int_or(2, i64::MAX))).collect()
        })))
    })
    .optional(1),
    mapped("array_concat", &[SUPER, SUPER], A_SUPER, |row| {
        Ok(combine(row, |left, right| [left, right].concat()))
    }),
    mapped("array_union", &[SUPER, SUPER], A_SUPER, |row| {
        Ok(combine(row, |left, right| distinct([left, right].concat())))
    }),
    mapped("array_intersection", &[SUPER, SUPER], A_SUPER, |row| {
        Ok(combine(row, |left, right| {
            distinct(left.into_iter().filter(|item| right.contains(item)))
        }))
    }),
    mapped("array_except", &[SUPER, SUPER], A_SUPER, |row| {
        Ok(combine(row, |left, right| {
            distinct(left.into_iter().filter(|item| !right.contains(item)))
        }))
    }),
    mapped("array_distinct", &[SUPER], A_SUPER, |row| {
        Ok(held(array(row, 0).map(|items| distinct(items).into())))
    }),
    mapped("array_flatten", &[SUPER], A_SUPER, |row| {
        Ok(held(array(row, 0).map(|items| flatten(items).into())))
    }),
    mapped("array_contains", &[SUPER, SUPER], A_BOOLEAN, |row| {
        let wanted = json(row, 1)?;
        Ok(array(row, 0).map(|items| items.contains(&wanted)).into())
    }),
    mapped("arrays_overlap", &[SUPER, SUPER], A_BOOLEAN, |row| {
        Ok(array(row, 0)
            .zip(array(row, 1))
            .map(|(left, right)| left.iter().any(|item| right.contains(item)))
            .into())
    }),
];

/// One step into a SUPER value: `value.name` for a string `step`, `value[index]` for an integer. NULL where there is none.
pub fn navigate(value: Typed, step: Typed) -> Result<Typed> {
    if value.ty != SqlType::Super {
        return Err(no_such_function("navigation", &[value, step]));
    }
    let step = if step.ty.is_integer() { BIGINT.convert(step)? } else { TEXT.convert(step)? };
    Ok(kernel::values("navigate", vec![value, step], SqlType::Super, |row| {
        let mut parent = json(row, 0)?;
        let child = match row.value(1) {
            Value::Integer(index) => {
                usize::try_from(index).ok().and_then(|index| parent.get_mut(index))
            }
            _ => parent.get_mut(row.text(1)),
        };
        Ok(held(child.map(Json::take)))
    }))
}

/// NULL for a SUPER value whose dynamic type cannot be compared with `ty`.
pub fn if_like(value: Typed, ty: SqlType) -> Typed {
    kernel::values(format!("if like {ty}"), vec![value], SqlType::Super, move |row| {
        let is_like = match json(row, 0)? {
            Json::Number(_) => ty.is_numeric(),
            Json::Bool(_) => ty == SqlType::Boolean,
            _ => !ty.is_numeric(),
        };
        Ok(if is_like { row.value(0) } else { Value::Null })
    })
}

/// Works on the values that turn out to be numbers, and gives NULL for the others.
pub(super) fn arithmetic(operator: Operator, left: Typed, right: Typed) -> Result<Typed> {
    let args = vec![SUPER.convert(left.resolved())?, SUPER.convert(right.resolved())?];
    Ok(kernel::values(format!("super {operator}"), args, SqlType::Super, move |row| {
        let number =
            |arg| Decimal::parse(row.text(arg)).and_then(|_| super::number(row.text(arg)).ok());
        let Some((left, right)) = number(0).zip(number(1)) else { return Ok(Value::Null) };
        let result = super::binary(operator, left, right)?.coerce(SqlType::TEXT)?;
        let text = result
            .as_text()
            .ok_or_else(|| invalid_argument("overflow or division by zero in SUPER arithmetic"))?;
        Ok(text.to_owned().into())
    }))
}

fn json(row: &Row, arg: usize) -> Result<Json> {
    parse_json(row.text(arg))
}

fn is(row: &Row, test: fn(&Json) -> bool) -> Result<Value<'static>> {
    Ok(test(&json(row, 0)?).into())
}

fn held(json: Option<Json>) -> Value<'static> {
    json.filter(|json| !json.is_null()).map(|json| json.to_string()).into()
}

fn array(row: &Row, arg: usize) -> Option<Vec<Json>> {
    if let Ok(Json::Array(items)) = json(row, arg) { Some(items) } else { None }
}

fn array_in_text(row: &Row) -> Result<Vec<Json>> {
    array(row, 0).ok_or_else(|| invalid_argument(format!("invalid JSON array: {}", row.text(0))))
}

/// A last argument of TRUE turns invalid JSON into NULL.
fn leniently(row: &Row, result: Result<Value<'static>>) -> Result<Value<'static>> {
    if row.is_true(row.arity() - 1) { Ok(result.unwrap_or(Value::Null)) } else { result }
}

fn as_text(json: Option<&Json>) -> Value<'static> {
    match json {
        Some(Json::String(text)) => text.clone().into(),
        other => held(other.cloned()),
    }
}

fn extract_path(call: Call) -> Result<Typed> {
    let args = call
        .args
        .into_iter()
        .map(|arg| if arg.ty == SqlType::Boolean { Ok(arg) } else { TEXT.convert(arg) });
    Ok(kernel::values(call.name, args.try_collect()?, SqlType::TEXT, |row| {
        let mut path = (1..row.arity())
            .filter(|arg| row.ty(*arg) != SqlType::Boolean)
            .map(|arg| row.text(arg));
        let found = json(row, 0).map(|root| {
            as_text(path.try_fold(&root, |json, step| {
                json.get(step).or_else(|| json.get(step.parse::<usize>().ok()?))
            }))
        });
        leniently(row, found)
    }))
}

fn construct(call: Call, assemble: fn(Vec<Json>) -> Result<Json>) -> Typed {
    kernel::columns(call.name, call.args, SqlType::Super, move |batch| {
        batch.map(Nulls::Visit, &|row| {
            let values =
                (0..row.arity()).map(|arg| json_of(row.value(arg), row.ty(arg))).try_collect()?;
            Ok(assemble(values)?.to_string().into())
        })
    })
}

fn object(values: Vec<Json>) -> Result<Json> {
    let member = |pair: &[Json]| match pair {
        [Json::String(key), value] => Ok((key.clone(), value.clone())),
        _ => Err(invalid_argument("OBJECT takes pairs of a string and a value")),
    };
    values.chunks(2).map(member).try_collect().map(Json::Object)
}

fn combine(row: &Row, operation: fn(Vec<Json>, Vec<Json>) -> Vec<Json>) -> Value<'static> {
    held(array(row, 0).zip(array(row, 1)).map(|(left, right)| operation(left, right).into()))
}

fn distinct(items: impl IntoIterator<Item = Json>) -> Vec<Json> {
    items.into_iter().unique().collect()
}

fn flatten(items: Vec<Json>) -> Vec<Json> {
    items
        .into_iter()
        .flat_map(|item| if let Json::Array(inner) = item { flatten(inner) } else { vec![item] })
        .collect()
}
