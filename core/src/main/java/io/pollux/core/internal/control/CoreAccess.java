package io.pollux.core.internal.control;

import static java.util.Objects.requireNonNull;

import io.pollux.core.ClientTls;
import io.pollux.core.Connection;
import io.pollux.core.ConnectionOptions;
import io.pollux.core.Tls;
import java.lang.invoke.MethodHandles;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The way for Pollux's other modules to reach what core's public classes keep to themselves. */
public abstract class CoreAccess {
  private static volatile @Nullable CoreAccess installed;

  protected CoreAccess() {}

  /** For {@link Connection}'s initialiser alone. */
  public static void install(CoreAccess access) {
    installed = access;
  }

  /** Any thread. */
  public static CoreAccess get() {
    return Constant.ACCESS;
  }

  /** Any thread. */
  protected abstract ConnectionControl control(Connection connection);

  /**
   * Like {@link Connection#startTls}, and offers {@code alpn}.
   *
   * @param canRedial whether the caller connects again after an {@link #isNameRefusal}. Only then
   *     is an irregular name, such as {@code my_app}, asked for.
   */
  public abstract CompletableFuture<Void> startTls(
      Connection connection, ClientTls tls, @Nullable Alpn alpn, boolean canRedial);

  /** Returns whether a server ended a handshake as a JDK does when asked for an irregular name. */
  public abstract boolean isNameRefusal(Throwable failure);

  /** Returns the TLS of these options, for a pool, which makes the handshake itself. */
  public abstract @Nullable Tls tlsOf(ConnectionOptions options);

  public abstract ConnectionOptions withoutTls(ConnectionOptions options);

  /** A holder, so that the JIT sees a constant. */
  private static final class Constant {
    static final CoreAccess ACCESS = load();

    private Constant() {}

    private static CoreAccess load() {
      try {
        MethodHandles.lookup().ensureInitialized(Connection.class);
      } catch (IllegalAccessException impossible) {
        throw new LinkageError("Connection is public", impossible);
      }
      return requireNonNull(installed);
    }
  }
}
