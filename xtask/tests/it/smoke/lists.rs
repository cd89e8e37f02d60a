//! Lists of images, as people save them.

use image::{ImageFormat, imageops::FilterType};
use serde_json::json;
use slipway::unstable::files::Scratch;

use super::{
    CIFAR, CIFAR_LABELS,
    fixtures::{file, tflite},
    with_model,
};
use crate::support::{Ran, Run, put, scratch};

/// A folder with small copies of a cat and of what the model takes for a ship.
struct Photos(Scratch);

impl Photos {
    fn new() -> Self {
        let photos = Self(scratch());
        for (name, original) in [("cat.png", "chelsea.png"), ("a, ship.png", "rocket.jpg")] {
            let signed = fs_err::read(file(&format!("inputs/{CIFAR}.{original}"))).unwrap();
            let pixels = image::RgbImage::from_raw(32, 32, signed.iter().map(|byte| byte ^ 0x80).collect()).unwrap();
            pixels.save(photos.0.path().join(name)).unwrap();
        }
        put(photos.0.path().join("labels.txt"), CIFAR_LABELS);
        photos
    }

    fn classify(&self, list: &str, options: &[&str]) -> Ran {
        put(self.0.path().join("list.csv"), list);
        let mut command = with_model(&tflite(), CIFAR);
        command.arg("--images").arg(self.0.path().join("list.csv")).args(options);
        command.run()
    }

    fn by_name(&self, list: &str, options: &[&str]) -> Ran {
        self.classify(list, &[&["--labels", self.0.path().join("labels.txt").as_str()], options].concat())
    }
}

const PLAIN: &str = "cat.png,cat\n\"a, ship.png\",ship\n";

#[test]
fn every_usual_shape_of_list_gives_the_same_result() {
    let photos = Photos::new();
    let wanted = photos.by_name(PLAIN, &["--json"]).ok().json();
    assert_eq!(wanted["accuracy"], 1.0);
    for list in [
        "\u{feff}Path,Label\r\ncat.png, Cat \r\n\r\n,\r\n\"a, ship.png\",8\r\n",
        "sep=;\nimage;class\ncat.png;3.0\na, ship.png;ship",
        "Photos of March\n\nid\tlabel\tfile\n1\tcat\tcat.png\n2\tship\ta, ship.png\n",
        "# checked\ncat.png,cat,\r\"a, ship.png\",ship,\r",
    ] {
        assert_eq!(photos.by_name(list, &["--json"]).ok().json(), wanted, "{list}");
    }
    let numbered: String =
        CIFAR_LABELS.lines().enumerate().map(|(index, name)| format!("{index} {name}\r\n\r\n")).collect();
    put(photos.0.path().join("labels.txt"), numbered);
    assert_eq!(photos.by_name(PLAIN, &["--json"]).ok().json(), wanted);
}

#[test]
fn labels_may_be_indices() {
    let photos = Photos::new();
    let result = &photos.classify("cat.png,5\n", &["--json"]).ok().json()["results"][0];
    assert_eq!(
        [&result["image"], &result["expected"], &result["predicted"]],
        [&json!("cat.png"), &json!("5"), &json!("3")]
    );
    photos.classify("cat.png,cat\n", &[]).exits(1).says("row 1").says("--labels");
}

#[test]
fn the_least_accuracy_is_a_gate() {
    let photos = Photos::new();
    let list = "cat.png,dog\n\"a, ship.png\",ship\n";
    photos
        .by_name(list, &["--min-accuracy", "0.5"])
        .ok()
        .says("50.0% (1 of 2)")
        .says("cat.png: expected dog, predicted cat");
    let failed = photos.by_name(list, &["--min-accuracy", "51%", "--json"]).exits(1).says("below 51%");
    assert_eq!(failed.json()["accuracy"], 0.5);
    photos.by_name(list, &["--min-accuracy", "90"]).exits(2).says("90%");
    photos.by_name(list, &["--std", "0"]).exits(2).says("not zero");
}

#[test]
fn a_bad_row_is_named() {
    let photos = Photos::new();
    put(photos.0.path().join("cut.png"), &fs_err::read(photos.0.path().join("cat.png")).unwrap()[..200]);
    let jpeg = photos.0.path().join("cut.jpg");
    image::open(photos.0.path().join("cat.png")).unwrap().save(&jpeg).unwrap();
    let whole = fs_err::read(&jpeg).unwrap();
    put(&jpeg, &whole[..whole.len() - 100]);
    for (list, row, why) in [
        ("gone.png,cat\ncat.png,cat\n", "row 1:", "there is no image"),
        ("path,label\ncat.png,cat\n\n\ncut.png,cat\n", "row 5:", "cannot read"),
        ("cut.jpg,cat\n", "row 1:", "cut short"),
        ("cat.png,cat\nlabels.txt,cat\n", "row 2:", "as a JPEG or PNG"),
        ("cat.png,catt\n", "row 1:", "did you mean `cat`?"),
        ("cat.png,10\n", "row 1:", "it has 0 to 9"),
        ("cat.png\n", "row 1:", "no label"),
        ("cat.png,3,4\n", "row 1:", "more than two columns"),
        ("path,label\n", "list.csv", "lists no images"),
    ] {
        photos.by_name(list, &[]).exits(1).says(row).says(why);
    }
    put(photos.0.path().join("labels.txt"), format!("background\n{CIFAR_LABELS}"));
    photos.by_name(PLAIN, &[]).exits(1).says("has 11 names, but the model has 10 classes");
}

#[test]
fn an_image_is_known_by_its_content_and_may_have_any_depth() {
    let photos = Photos::new();
    let cat = image::open(photos.0.path().join("cat.png")).unwrap().resize_exact(64, 64, FilterType::Nearest);
    cat.to_rgba16().save_with_format(photos.0.path().join("deep.jpg"), ImageFormat::Png).unwrap();
    photos.by_name("deep.jpg,cat\n", &["--min-accuracy", "1"]).ok();
}
