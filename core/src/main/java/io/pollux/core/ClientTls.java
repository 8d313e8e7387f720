package io.pollux.core;

import static java.util.Objects.requireNonNull;

import io.pollux.core.internal.stream.TlsSettings;
import io.pollux.core.internal.tls.Credential;
import io.pollux.core.internal.tls.CredentialChooser;
import java.util.List;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/**
 * TLS for the side that connects. It checks the server's certificate, and that this is for the host
 * name in the address that was connected to.
 */
public final class ClientTls extends Tls {
  private final SSLContext context;
  private final @Nullable String serverName;

  private ClientTls(Builder builder, SSLContext context) {
    super(builder);
    this.context = context;
    serverName = builder.serverName;
    var _ = newEngine("localhost", 0); // so that a wrong setting fails now
  }

  /** Returns new settings that trust the JDK's authorities. */
  public static ClientTls create() {
    return builder().build();
  }

  /** Returns new settings that trust {@code authorities} alone. */
  public static ClientTls trusting(Trust authorities) {
    return builder().trust(authorities).build();
  }

  /** Returns a builder that starts from the defaults. */
  public static Builder builder() {
    return new Builder(null);
  }

  /** Returns a builder for a client whose keys and trust are those of {@code context}. */
  public static Builder builder(SSLContext context) {
    return new Builder(requireNonNull(context, "context"));
  }

  @Override
  TlsSettings settingsFor(String host, int port) {
    String name = serverName == null ? host : serverName;
    if (name.isEmpty()) {
      throw new IllegalArgumentException(
          "this address has no host name to check the certificate against: set serverName");
    }
    return settings(true, _ -> newEngine(name, port));
  }

  private SSLEngine newEngine(String host, int port) {
    String name = host.endsWith(".") ? host.substring(0, host.length() - 1) : host;
    return configure(
        context.createSSLEngine(name, port),
        true,
        parameters -> {
          parameters.setEndpointIdentificationAlgorithm("HTTPS");
          // The JDK sends SNI by itself only for a name with a dot, and an address must not be
          // sent.
          if (name.matches("[A-Za-z]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?")) {
            parameters.setServerNames(List.of(new SNIHostName(name)));
          }
        });
  }

  /** Builds a {@link ClientTls}. For one thread at a time. */
  public static final class Builder extends Tls.Builder<Builder> {
    private final @Nullable SSLContext context;
    private @Nullable Trust trust;
    private List<Credential> credentials = List.of();
    private @Nullable String serverName;

    private Builder(@Nullable SSLContext context) {
      this.context = context;
    }

    @Override
    Builder self() {
      return this;
    }

    /** Sets whose certificates are accepted. Default: the JDK's authorities. */
    public Builder trust(Trust authorities) {
      trust = requireNonNull(authorities, "authorities");
      return this;
    }

    /** Sets the certificate to show a server that asks for one. Default: none. */
    public Builder identity(Identity identity) {
      credentials = identity.credentials;
      return this;
    }

    /** Sets the name to ask for and to check. Default: the host of the address. */
    public Builder serverName(String name) {
      serverName = requireNonNull(name, "name");
      return this;
    }

    /** Returns the settings. */
    public ClientTls build() {
      if (context == null) {
        return new ClientTls(
            this, CredentialChooser.context(credentials, trust == null ? null : trust.managers));
      }
      if (trust != null || !credentials.isEmpty()) {
        throw new IllegalArgumentException("an SSLContext has its own trust and identity");
      }
      return new ClientTls(this, context);
    }
  }
}
