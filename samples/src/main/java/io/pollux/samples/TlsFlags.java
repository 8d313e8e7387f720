package io.pollux.samples;

import static java.util.Objects.requireNonNullElse;

import io.pollux.core.Identity;
import io.pollux.core.ServerTls;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that turn TLS on in a sample server. */
final class TlsFlags {
  @Option(names = "--tls-cert", paramLabel = "FILE", description = "Certificates, in PEM.")
  @Nullable Path certificates;

  @Option(names = "--tls-key", paramLabel = "FILE", description = "The key, if in another file.")
  @Nullable Path key;

  Optional<ServerTls> load() throws IOException {
    if (certificates == null) {
      if (key != null) {
        throw new IllegalArgumentException("--tls-key needs --tls-cert");
      }
      return Optional.empty();
    }
    return Optional.of(
        ServerTls.of(Identity.fromPem(certificates, requireNonNullElse(key, certificates))));
  }
}
