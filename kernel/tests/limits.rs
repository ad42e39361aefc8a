use dagling_kernel::record::Column;
use dagling_kernel::shuffle::{Piece, Placement, Store, Writer, check_working_room};
use std::rc::Rc;

#[test]
fn an_input_too_large_to_group_is_refused_before_any_work() {
    let mut writer = Writer::new(Store::new(1 << 30).lease(), None);
    let numbers = Column::repeat(1.0, 100_000);
    writer.write_all(&numbers, &numbers).unwrap();
    let segment = Rc::new(writer.finish(&Placement::WHOLE, 1).unwrap());
    let piece = Piece { segment, rows: 0..100_000 };

    assert_eq!(check_working_room(&vec![piece.clone(); 200]), Ok(()));
    let refusal = check_working_room(&vec![piece; 600]).unwrap_err();
    assert!(refusal.fatal && refusal.message.starts_with("60000000 records are too many"));
}
