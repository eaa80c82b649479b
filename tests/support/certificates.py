"""A self-signed certificate for this machine."""

import subprocess


def make_certificate(folder, address="127.0.0.1"):
    files = folder / "cert.pem", folder / "key.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=localhost -addext"
    names = f"subjectAltName=DNS:localhost,IP:{address}"
    subprocess.run([*command.split(), names, "-out", files[0], "-keyout", files[1]], check=True, capture_output=True)
    return files
