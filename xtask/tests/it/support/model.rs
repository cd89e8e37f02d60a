//! A `.tflite` file that lists operators, and has no graph.

pub const ADD: Code = Code::Builtin(0);
pub const CONV_2D: Code = Code::Builtin(3);
/// Its code does not fit in the field that old models have.
pub const GELU: Code = Code::Builtin(150);

#[derive(Clone, Copy)]
pub enum Code {
    Builtin(i32),
    Custom(&'static str),
}

/// Each operator is given with its version.
pub fn with_operators(operators: &[(Code, i32)]) -> Vec<u8> {
    let mut bytes = Vec::new();
    push(&mut bytes, 16);
    bytes.extend(b"TFL3");
    // The model's layout, in which only the second field is there, and then the model.
    bytes.extend([8u16, 8, 0, 4].into_iter().flat_map(u16::to_le_bytes));
    [8, 4, operators.len() as i32].into_iter().for_each(|number| push(&mut bytes, number));
    let list = bytes.len();
    bytes.resize(list + 4 * operators.len(), 0);

    for (index, &(code, version)) in operators.iter().enumerate() {
        let (number, name) = match code {
            Code::Builtin(number) => (number, ""),
            Code::Custom(name) => (32, name),
        };
        bytes.extend([12u16, 20, 4, 8, 12, 16].into_iter().flat_map(u16::to_le_bytes));
        let slot = list + 4 * index;
        let offset = (bytes.len() - slot) as u32;
        bytes[slot..slot + 4].copy_from_slice(&offset.to_le_bytes());
        [12, number.min(127), 12, version, number, name.len() as i32].into_iter().for_each(|it| push(&mut bytes, it));
        bytes.extend(name.bytes());
        bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
    }
    bytes
}

fn push(bytes: &mut Vec<u8>, number: i32) {
    bytes.extend(number.to_le_bytes());
}
