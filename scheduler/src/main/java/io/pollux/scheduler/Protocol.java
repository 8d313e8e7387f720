package io.pollux.scheduler;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Output;
import io.pollux.core.Payload;
import io.pollux.scheduler.internal.Checks;
import io.pollux.scheduler.internal.pool.PooledConnection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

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
public final class Protocol<In, Out> {
  enum Order {
    ONE_AT_A_TIME,
    PIPELINED,
    MULTIPLEXED
  }

  // Each is set only on a copy that has not been returned yet.
  Supplier<? extends Codec<In, Out>> codecs;
  Order order;
  Predicate<? super Out> idempotent = _ -> false;
  Predicate<? super In> last = _ -> false;
  Predicate<? super In> mayTakeOver = _ -> false;
  @Nullable Predicate<? super In> push;
  @Nullable Login<In, Out> login;
  @Nullable Out greeting;

  /** What this one has been mapped or gathered from, whose codec is inside its own. */
  @Nullable Protocol<?, ?> base;

  private Protocol(Supplier<? extends Codec<In, Out>> codecs, Order order) {
    this.codecs = requireNonNull(codecs, "codecs");
    this.order = order;
  }

  /** Returns a protocol in which a connection has one request at a time. */
  public static <In, Out> Protocol<In, Out> of(Supplier<? extends Codec<In, Out>> codecs) {
    return new Protocol<>(codecs, Order.ONE_AT_A_TIME);
  }

  /** Returns a protocol in which a connection has many requests, and replies find them by id. */
  public static <In, Out> Protocol<In, Out> multiplexed(
      Supplier<? extends MultiplexedCodec<In, Out>> codecs) {
    return new Protocol<>(codecs, Order.MULTIPLEXED);
  }

  /** Returns a codec as a new connection would get it, for a test. */
  public Codec<In, Out> newCodec() {
    Codec<In, Out> codec = codecs.get();
    if (order != Order.ONE_AT_A_TIME && codec instanceof StreamingCodec) {
      throw new IllegalStateException(
          "a StreamingCodec needs a protocol with one request at a time");
    }
    return codec;
  }

  /**
   * Encodes a push once, for {@link Peer#pushEncoded}. A new codec does that, so it suits only
   * those whose encoding does not depend on what a connection has seen.
   *
   * @throws IllegalArgumentException if the codec refuses the message
   */
  public Payload encodePush(Out message) {
    Output output = new Output();
    try {
      encode(newCodec(), MultiplexedCodec.PUSH_ID, message, output);
    } catch (Exception refused) {
      throw new IllegalArgumentException(
          "a push could not be encoded: " + refused.getMessage(), refused);
    }
    return Payload.of(output.toByteArray());
  }

  /** Lets a connection have many requests, whose replies come in the same order. */
  public Protocol<In, Out> pipelined() {
    if (order == Order.MULTIPLEXED) {
      throw new IllegalStateException("a multiplexed protocol has no order to pipeline in");
    }
    return with(copy -> copy.order = Order.PIPELINED);
  }

  /** Marks the requests that a client may send again if their connection is lost. Default: none. */
  public Protocol<In, Out> idempotentIf(Predicate<? super Out> test) {
    return with(copy -> copy.idempotent = requireNonNull(test, "test"));
  }

  /** Marks the requests or replies after which a connection is not used again. Default: none. */
  public Protocol<In, Out> lastIf(Predicate<? super In> test) {
    return with(copy -> copy.last = requireNonNull(test, "test"));
  }

  /**
   * Marks the messages that a client gets without having asked. Default: those with the push id.
   */
  public Protocol<In, Out> pushIf(Predicate<? super In> test) {
    return with(copy -> copy.push = requireNonNull(test, "test"));
  }

  /**
   * Marks the requests whose handler may {@linkplain Session#takeOver take the connection over}. A
   * service decodes nothing behind one until it has ended, as it does anyway one at a time.
   */
  public Protocol<In, Out> mayTakeOverIf(Predicate<? super In> test) {
    return with(copy -> copy.mayTakeOver = requireNonNull(test, "test"));
  }

  /** Sets what a client does on each new connection. */
  public Protocol<In, Out> withLogin(Login<In, Out> steps) {
    return with(copy -> copy.login = requireNonNull(steps, "steps"));
  }

  /**
   * Sets what a service sends first on each new connection. A client with no login or pushes of its
   * own skips it.
   */
  public Protocol<In, Out> withGreeting(Out message) {
    return with(copy -> copy.greeting = Messages.take(message));
  }

  /**
   * Returns a protocol with other types of message, such as records for lines of JSON. The rules
   * and the login of this one go on holding for its own messages.
   *
   * @param arriving an exception from it counts as malformed input
   */
  public <I, O> Protocol<I, O> map(
      Function<? super In, ? extends I> arriving, Function<? super O, ? extends Out> leaving) {
    requireNonNull(arriving, "arriving");
    requireNonNull(leaving, "leaving");
    return adapted(
        () -> new AdaptedCodec.Mapped<In, Out, I, O>(this, arriving, leaving),
        request -> idempotent.test(leaving.apply(request)));
  }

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
  public Protocol<List<In>, Out> gatheredUntil(Predicate<? super In> isLast, int maxBytes) {
    requireNonNull(isLast, "isLast");
    Checks.atLeast(1, maxBytes, "maxBytes");
    return adapted(() -> new AdaptedCodec.Gathered<>(this, isLast, maxBytes), idempotent);
  }

  private <I, O> Protocol<I, O> adapted(
      Supplier<Codec<I, O>> adapters, Predicate<? super O> repeatable) {
    Protocol<I, O> adapted = new Protocol<>(adapters, order);
    adapted.base = this;
    adapted.idempotent = repeatable;
    return adapted;
  }

  Protocol<In, Out> with(Consumer<Protocol<In, Out>> change) {
    Protocol<In, Out> copy = new Protocol<>(codecs, order);
    copy.idempotent = idempotent;
    copy.last = last;
    copy.mayTakeOver = mayTakeOver;
    copy.push = push;
    copy.login = login;
    copy.greeting = greeting;
    copy.base = base;
    change.accept(copy);
    return copy;
  }

  // Each of these takes the codec of the connection, since a base protocol's rules see only its own
  // messages.

  boolean isPush(Codec<In, Out> codec, In message) {
    return (isMultiplexed() && decodedId(codec) == MultiplexedCodec.PUSH_ID)
        || (push != null && push.test(message))
        || (codec instanceof AdaptedCodec<?, ?, ?, ?> adapted && adapted.pushed);
  }

  boolean isLast(Codec<In, Out> codec, In message) {
    return last.test(message)
        || (codec instanceof AdaptedCodec<?, ?, ?, ?> adapted && adapted.last);
  }

  boolean mayTakeOver(Codec<In, Out> codec, In message) {
    return mayTakeOver.test(message)
        || (codec instanceof AdaptedCodec<?, ?, ?, ?> adapted && adapted.mayTakeOver);
  }

  /** Returns false if there is none. */
  boolean writeGreeting(Codec<In, Out> codec, Output output) throws Exception {
    return writeIfAny(codec, greeting, output)
        || (codec instanceof AdaptedCodec<?, ?, ?, ?> adapted && adapted.writeGreeting(output));
  }

  /** Returns false if there is none. */
  boolean writePrompt(Codec<In, Out> codec, Output output) throws Exception {
    return codec instanceof AdaptedCodec<?, ?, ?, ?> adapted
        ? adapted.writePrompt(output)
        : writeIfAny(codec, codec.prompt(), output);
  }

  private boolean writeIfAny(Codec<In, Out> codec, @Nullable Out message, Output output)
      throws Exception {
    if (message != null) {
      encode(codec, MultiplexedCodec.PUSH_ID, message, output);
    }
    return message != null;
  }

  @Nullable LoginRun<?, ?> newLogin(
      Codec<In, Out> codec, PooledConnection<? extends CodecClientHandler<?, ?>> pooled) {
    if (login != null) {
      return new LoginRun<>(pooled, login, this, codec);
    }
    LoginRun<?, ?> ofBase =
        codec instanceof AdaptedCodec<?, ?, ?, ?> adapted ? adapted.newLogin(pooled) : null;
    // A greeting that nothing else would take must not pass for the first reply.
    return ofBase == null && greeting != null && !expectsPushes()
        ? new LoginRun<>(pooled, Login.Conversation::receive, this, codec)
        : ofBase;
  }

  boolean expectsPushes() {
    return push != null || isMultiplexed() || (base != null && base.expectsPushes());
  }

  boolean isMultiplexed() {
    return order == Order.MULTIPLEXED;
  }

  /** Returns how many requests a connection may have, given the setting for many. */
  int depth(int maxPerConnection) {
    return order == Order.ONE_AT_A_TIME ? 1 : maxPerConnection;
  }

  int decodedId(Codec<In, Out> codec) {
    return isMultiplexed() ? ((MultiplexedCodec<In, Out>) codec).decodedId() : 0;
  }

  void encode(Codec<In, Out> codec, int id, Out message, Output output) throws Exception {
    if (isMultiplexed()) {
      ((MultiplexedCodec<In, Out>) codec).encode(id, message, output);
    } else {
      codec.encode(message, output);
    }
  }
}
