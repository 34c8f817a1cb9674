"""The desk's self-signed certificate, which tablets pin."""

import ssl
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from paraph.link.errors import LinkError
from paraph_common.files import write_private
from paraph_common.protocol import fingerprint

# RFC 5280's date for "no expiry". Trust comes from the pin, and a lapse would only unpair every tablet.
NEVER = datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC)


@dataclass(frozen=True)
class Certificate:
    """`context` serves TLS with it, and `fingerprint` is what a tablet pins."""

    context: ssl.SSLContext
    fingerprint: str


def load_certificate(path: Path) -> Certificate:
    """Read the key and certificate in `path`, making them on first use."""
    if not path.exists():
        write_private(path, _new_key_and_certificate())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    try:
        context.load_cert_chain(path)
        certificate = x509.load_pem_x509_certificate(path.read_bytes())
    except (OSError, ValueError) as error:
        raise LinkError(f"{path} is damaged: restore it, or delete it and pair the tablets again.") from error
    return Certificate(context, fingerprint(certificate.public_bytes(serialization.Encoding.DER)))


def _new_key_and_certificate() -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Paraph desk")])
    certificate = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=datetime.now(UTC),
        not_valid_after=NEVER,
    ).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private + certificate.public_bytes(pem)
