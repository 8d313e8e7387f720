package io.pollux.core.tls;

import static java.time.ZoneOffset.UTC;
import static java.time.temporal.ChronoUnit.DAYS;

import io.pollux.core.Certificates;
import io.pollux.core.Identity;
import io.pollux.testing.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.format.DateTimeFormatter;

/** Signs certificates with any names and dates. */
final class Issuer {
  private static final DateTimeFormatter DATE =
      DateTimeFormatter.ofPattern("yyyyMMddHHmmss'Z'").withZone(UTC);

  private final Path directory;
  private final Path certificate;
  private final Path key;

  /** Signs as the test authority. */
  Issuer(Path directory) {
    this(directory, Certificates.file("ca.pem"), Certificates.file("ca.key"));
  }

  Issuer(Path directory, Path certificate, Path key) {
    this.directory = directory;
    this.certificate = certificate;
    this.key = key;
  }

  static Instant inDays(int days) {
    return Instant.now().plus(days, DAYS);
  }

  /** Returns a valid identity. The alternative names may be null. */
  Identity identity(String subject, String names) throws Exception {
    Path key = Certificates.file("localhost.key");
    String extension = names == null ? "basicConstraints=CA:FALSE" : "subjectAltName=" + names;
    return Identity.fromPem(sign(key, subject, extension, inDays(-1), inDays(1)), key);
  }

  Path sign(Path ownKey, String subject, String extension, Instant from, Instant until)
      throws Exception {
    Path work = Files.createTempDirectory(directory, "issued");
    Files.createFile(work.resolve("index"));
    Files.writeString(work.resolve("extensions"), extension);
    Files.writeString(
        work.resolve("config"),
        "[own]\ndatabase=index\nserial=serial\npolicy=any\n[any]\nCN=optional\nO=optional\n");
    Tool.run(work, "openssl req -new -out request -key %s -subj %s".formatted(ownKey, subject));
    Tool.run(
        work,
        "openssl ca -batch -config config -name own -rand_serial -preserveDN -md sha256 -notext"
            + " -in request -extfile extensions -outdir . -out signed.pem"
            + " -cert %s -keyfile %s -startdate %s -enddate %s"
                .formatted(certificate, key, DATE.format(from), DATE.format(until)));
    return work.resolve("signed.pem");
  }
}
