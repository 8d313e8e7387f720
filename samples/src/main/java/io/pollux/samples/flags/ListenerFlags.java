package io.pollux.samples.flags;

import static java.util.Objects.requireNonNullElse;

import io.pollux.core.ConnectionOptions;
import io.pollux.core.Identity;
import io.pollux.core.ListenerOptions;
import io.pollux.core.ServerTls;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of a sample server that can speak TLS, and share its port. */
public final class ListenerFlags {
  @Option(names = "--tls-cert", paramLabel = "FILE", description = "Certificates, in PEM.")
  @Nullable Path certificates;

  @Option(names = "--tls-key", paramLabel = "FILE", description = "The key, if in another file.")
  @Nullable Path key;

  @Option(names = "--reuse-port", description = "Share the port with other processes.")
  boolean reusePort;

  public ListenerOptions options() throws IOException {
    return listener(connections()).build();
  }

  public ListenerOptions.Builder listener(ConnectionOptions.Builder connections) {
    return ListenerOptions.builder().connections(connections.build()).reusePort(reusePort);
  }

  /** Returns the options of the connections, with TLS if it is asked for. */
  public ConnectionOptions.Builder connections() throws IOException {
    if (certificates == null) {
      if (key != null) {
        throw new IllegalArgumentException("--tls-key needs --tls-cert");
      }
      return ConnectionOptions.builder();
    }
    return ConnectionOptions.builder()
        .tls(ServerTls.of(Identity.fromPem(certificates, requireNonNullElse(key, certificates))));
  }
}
