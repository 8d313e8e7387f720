package io.pollux.scheduler;

import io.pollux.core.Output;
import io.pollux.core.Payload;
import io.pollux.scheduler.internal.codec.ProtocolRules;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * A codec for each connection, and the rules of the exchange. Immutable: each method returns a
 * changed copy. {@link Protocols} has the common ones.
 *
 * {@snippet :
 * Protocol<String, String> protocol = Protocols.lines().pipelined().idempotentIf(line -> line.startsWith("GET "));
 * }
 *
 * <p>A message that leaves is encoded later, on its connection's loop. A {@code byte[]}, {@link
 * java.nio.ByteBuffer} or {@link Output} is copied at the call, so it can be reused at once. Any
 * other object is passed on as it is, as to a queue, so give your own messages immutable types.
 *
 * @param <In> the messages that arrive: requests at a service, replies at a target
 * @param <Out> the messages that leave
 */
public abstract sealed class Protocol<In, Out> permits ProtocolRules {
  /** For Pollux's own subclass. */
  protected Protocol() {}

  /** Returns a protocol in which a connection has one request at a time. */
  public static <In, Out> Protocol<In, Out> of(Supplier<? extends Codec<In, Out>> codecs) {
    return new ProtocolRules<>(codecs, ProtocolRules.Order.ONE_AT_A_TIME);
  }

  /** Returns a protocol in which a connection has many requests, and replies find them by id. */
  public static <In, Out> Protocol<In, Out> multiplexed(
      Supplier<? extends MultiplexedCodec<In, Out>> codecs) {
    return new ProtocolRules<>(codecs, ProtocolRules.Order.MULTIPLEXED);
  }

  /** Returns a codec as a new connection would get it, for a test. */
  public abstract Codec<In, Out> newCodec();

  /**
   * Encodes a push once, for {@link Peer#pushEncoded}. A new codec does that, so it suits only
   * those whose encoding does not depend on what a connection has seen.
   *
   * @throws IllegalArgumentException if the codec refuses the message
   */
  public abstract Payload encodePush(Out message);

  /** Lets a connection have many requests, whose replies come in the same order. */
  public abstract Protocol<In, Out> pipelined();

  /** Marks the requests that a client may send again if their connection is lost. Default: none. */
  public abstract Protocol<In, Out> idempotentIf(Predicate<? super Out> test);

  /** Marks the requests or replies after which a connection is not used again. Default: none. */
  public abstract Protocol<In, Out> lastIf(Predicate<? super In> test);

  /**
   * Marks the messages that a client gets without having asked. Default: those with the push id.
   */
  public abstract Protocol<In, Out> pushIf(Predicate<? super In> test);

  /**
   * Marks the requests whose handler may {@linkplain Session#takeOver take the connection over}. A
   * service decodes nothing behind one until it has ended, as it does anyway one at a time.
   */
  public abstract Protocol<In, Out> mayTakeOverIf(Predicate<? super In> test);

  /** Sets what a client does on each new connection. */
  public abstract Protocol<In, Out> withLogin(Login<In, Out> steps);

  /**
   * Sets what a service sends first on each new connection. A client with no login or pushes of its
   * own skips it.
   */
  public abstract Protocol<In, Out> withGreeting(Out message);

  /**
   * Returns a protocol with other types of message, such as records for lines of JSON. The rules
   * and the login of this one go on holding for its own messages.
   *
   * @param arriving an exception from it counts as malformed input
   */
  public abstract <I, O> Protocol<I, O> map(
      Function<? super In, ? extends I> arriving, Function<? super O, ? extends Out> leaving);

  /** Like {@link #gatheredUntil(Predicate, int)}, for up to 16 MiB. */
  public Protocol<List<In>, Out> gatheredUntil(Predicate<? super In> isLast) {
    return gatheredUntil(isLast, Protocols.MESSAGE_BYTES_DEFAULT);
  }

  /**
   * Returns a protocol in which what arrives is several messages, such as rows and then an end. A
   * push comes as a list of its own, even from among them. The rules and the login of this one go
   * on holding for single messages.
   *
   * @param maxBytes of one list on the wire; a longer one ends its connection
   */
  public abstract Protocol<List<In>, Out> gatheredUntil(Predicate<? super In> isLast, int maxBytes);
}
