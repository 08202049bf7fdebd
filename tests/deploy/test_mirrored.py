import json
import subprocess
import sys

import pytest
import tensorflow as tf

import gru_tagger

# Logical devices can be set only before TensorFlow starts, hence a process of its own.
TWO_DEVICES = """
import functools, tensorflow as tf
tf.config.set_visible_devices([], "GPU")
halves = [tf.config.LogicalDeviceConfiguration()] * 2
tf.config.set_logical_device_configuration(tf.config.list_physical_devices("CPU")[0], halves)
devices = ["CPU:0", "CPU:1"]
tf.distribute.MirroredStrategy = functools.partial(tf.distribute.MirroredStrategy, devices)
"""
REPORT = """
import json, pathlib
history = tagger.model.history.history
copies = [w.value.values for w in tagger.model.trainable_weights]
report = {
    "losses": history["loss"],
    "in_step": all((first.numpy() == second.numpy()).all() for first, second in copies),
    "entities": [[e[:4] for e in row] for row in tagger.predict(d.text for d in train)],
}
pathlib.Path("report.json").write_text(json.dumps(report))
"""


@pytest.mark.slow
def test_the_documented_training_on_two_devices(documented, root, harbour, tmp_path):
    (tmp_path / "scripts").symlink_to(root / "scripts")
    (example,) = documented("devices", "python")
    command = [sys.executable, "-c", TWO_DEVICES + example + REPORT]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr[-3000:]
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["in_step"]
    assert report["losses"][-1] < report["losses"][0] / 2
    assert any(report["entities"])

    # This process has one device.
    texts = [document.text for document in harbour]
    predicted = gru_tagger.load(tmp_path / "my_model").predict(texts)
    assert [[list(e[:4]) for e in row] for row in predicted] == report["entities"]
    served = tf.saved_model.load(str(tmp_path / "served" / "1"))
    starts = served.signatures["serving_default"](text=tf.constant(texts))["start"].numpy()
    assert starts[starts >= 0].tolist() == [e.start for row in predicted for e in row]
