import json

from support.venue import pitside


def test_it_explains_each_finding_and_leaves_no_trace(tmp_path):
    findings = json.loads(pitside("doctor", "--data", tmp_path / "not" / "yet", "--json").stdout)["findings"]
    assert len(findings) == 17 and all(finding["found"] and finding["why"] and finding["fix"] for finding in findings)
    assert "p50" in findings[-1]["found"] and list(tmp_path.iterdir()) == []
