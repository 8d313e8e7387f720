package io.pollux.core;

import static java.util.Objects.requireNonNull;

import io.pollux.core.internal.poller.Loop;
import io.pollux.core.internal.poller.Throttle;
import io.pollux.core.internal.stream.TlsSettings;
import io.pollux.core.internal.tls.Credential;
import io.pollux.core.internal.tls.CredentialChooser;
import io.pollux.core.internal.tls.Endpoint;
import java.net.SocketAddress;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * TLS for the side that is connected to.
 *
 * {@snippet :
 * ServerTls tls = ServerTls.of(Identity.fromPem(certificates, key));
 * loops.listen(address, ListenerOptions.of(tls), handlers);
 * }
 */
public final class ServerTls extends Tls {
  private final @Nullable Trust clients;
  private final @Nullable BiConsumer<SocketAddress, Throwable> failureHandler;
  private final Throttle reports = new Throttle();
  private final TlsSettings settings;
  private volatile SSLContext context;

  /** Whether the context is the user's, whose trust cannot be carried over to another. */
  private boolean foreign;

  private ServerTls(Builder builder, SSLContext context) {
    super(builder);
    this.context = context;
    clients = builder.clients;
    foreign = builder.foreign;
    failureHandler = builder.failureHandler;
    settings = settings(false, name -> Endpoint.server(this.context, name, this::adjust));
    settings.endpoints().apply("").release(); // so that a wrong setting fails now
  }

  /** Returns the default settings with these identities: see {@link #builder(Identity...)}. */
  public static ServerTls of(Identity... identities) {
    return builder(identities).build();
  }

  /**
   * Returns a builder for a server that shows the identity whose certificate has the name that a
   * client asks for (SNI), and else the first. A valid certificate goes before an expired one.
   */
  public static Builder builder(Identity... identities) {
    List<Credential> credentials = credentials(identities);
    return new Builder(false, clients -> context(credentials, clients));
  }

  /** Returns a builder for a server whose keys and trust are those of {@code context}. */
  public static Builder builder(SSLContext context) {
    requireNonNull(context, "context");
    return new Builder(
        true,
        clients -> {
          if (clients != null) {
            throw new IllegalArgumentException(
                "an SSLContext has its own trust: use parameters(p -> p.setNeedClientAuth(true))");
          }
          return context;
        });
  }

  /**
   * Replaces the identities for all later handshakes. Earlier sessions are not resumed.
   *
   * @throws IllegalStateException if it has been given an {@link SSLContext}, whose trust would be
   *     lost
   */
  public synchronized void setIdentities(Identity... identities) {
    if (foreign) {
      throw new IllegalStateException(
          "this server has an SSLContext, with a trust of its own: use setContext");
    }
    context = context(credentials(identities), clients);
  }

  /** Replaces the keys and the trust for all later handshakes. */
  public synchronized void setContext(SSLContext next) {
    context = requireNonNull(next, "next");
    foreign = true;
  }

  private static List<Credential> credentials(Identity... identities) {
    Arguments.positive(identities.length, "the number of identities");
    return Stream.of(identities).flatMap(identity -> identity.credentials.stream()).toList();
  }

  private static SSLContext context(List<Credential> credentials, @Nullable Trust clients) {
    // An empty array spares a server that checks no client the loading of the JDK's authorities.
    return CredentialChooser.context(
        credentials, clients == null ? new TrustManager[0] : clients.managers);
  }

  @Override
  TlsSettings settingsFor(String host, int port) {
    return settings;
  }

  void reportFailure(Loop loop, SocketAddress peer, Throwable cause) {
    BiConsumer<SocketAddress, Throwable> handler = failureHandler;
    if (handler != null) {
      loop.runCallback("onHandshakeFailure", () -> handler.accept(peer, cause));
    } else if (reports.allows()) {
      loop.report("a client did not complete its TLS handshake", cause);
    }
  }

  /** Builds a {@link ServerTls}. For one thread at a time. */
  public static final class Builder extends Tls.Builder<Builder> {
    private final boolean foreign;
    private final Function<@Nullable Trust, SSLContext> contexts;
    private @Nullable Trust clients;
    private @Nullable BiConsumer<SocketAddress, Throwable> failureHandler;

    private Builder(boolean foreign, Function<@Nullable Trust, SSLContext> contexts) {
      this.foreign = foreign;
      this.contexts = contexts;
    }

    @Override
    Builder self() {
      return this;
    }

    /**
     * Refuses clients that show no certificate from these authorities. Default: none is asked for.
     */
    public Builder requireClientCertificate(Trust authorities) {
      clients = requireNonNull(authorities, "authorities");
      return parameters(parameters -> parameters.setNeedClientAuth(true));
    }

    /** Like {@link #requireClientCertificate}, but also lets in clients that show none at all. */
    public Builder requestClientCertificate(Trust authorities) {
      clients = requireNonNull(authorities, "authorities");
      return parameters(parameters -> parameters.setWantClientAuth(true));
    }

    /**
     * Sets who hears, on a loop, of accepted connections whose handshake failed, which never get a
     * handler. One that closes without a byte, as a health check does, is no failure. Default: the
     * {@linkplain LoopOptions.Builder#onError loop's error handler}, once in ten seconds at most.
     */
    public Builder onHandshakeFailure(BiConsumer<SocketAddress, Throwable> handler) {
      failureHandler = requireNonNull(handler, "handler");
      return this;
    }

    /** Returns the settings. */
    public ServerTls build() {
      return new ServerTls(this, contexts.apply(clients));
    }
  }
}
