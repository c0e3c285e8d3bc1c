import pytest

from clbench import DeviceError

compiler = pytest.importorskip("clbench.cuda.compiler")
SOURCE = 'extern "C" __global__ void one(int *a) { *a = 1; }'


def test_a_build_is_kept_on_disk_unless_its_file_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("CLBENCH_CACHE_DIR", str(tmp_path))
    code = compiler.machine_code(SOURCE, 90)
    assert code.startswith(b"\x7fELF") and compiler.machine_code(SOURCE, 80) != code
    with monkeypatch.context() as patch:
        patch.delattr(compiler, "compiled")
        assert compiler.machine_code(SOURCE, 90) == code
    for kept in (tmp_path / "cuda").iterdir():
        kept.write_bytes(kept.read_bytes()[:-100])
    assert compiler.machine_code(SOURCE, 90) == code


def test_a_failed_build_has_the_compiler_s_message():
    with pytest.raises(DeviceError, match='"b" is undefined'):
        compiler.machine_code(SOURCE.replace("*a =", "*b ="), 90)
