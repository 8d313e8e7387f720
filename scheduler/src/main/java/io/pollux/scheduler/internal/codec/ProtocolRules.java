package io.pollux.scheduler.internal.codec;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Output;
import io.pollux.core.Payload;
import io.pollux.core.internal.control.Checks;
import io.pollux.scheduler.Codec;
import io.pollux.scheduler.Login;
import io.pollux.scheduler.MultiplexedCodec;
import io.pollux.scheduler.Protocol;
import io.pollux.scheduler.Protocols;
import io.pollux.scheduler.StreamingCodec;
import io.pollux.scheduler.internal.Messages;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The one implementation of {@link Protocol}, which applies its rules to a connection's codec. */
public final class ProtocolRules<In, Out> extends Protocol<In, Out> {
  /** How a connection's replies find their requests. */
  public enum Order {
    ONE_AT_A_TIME,
    PIPELINED,
    MULTIPLEXED
  }

  /** A login, with the protocol that it was written for and that one's codec on a connection. */
  public record BoundLogin<In, Out>(
      Login<In, Out> steps, ProtocolRules<In, Out> protocol, Codec<In, Out> codec) {}

  // Each is set only on a copy that has not been returned yet.
  private Supplier<? extends Codec<In, Out>> codecs;
  private Order order;
  private Predicate<? super Out> idempotent = _ -> false;
  private Predicate<? super In> last = _ -> false;
  private Predicate<? super In> mayTakeOver = _ -> false;
  private @Nullable Predicate<? super In> push;
  private @Nullable Login<In, Out> login;
  private @Nullable Out greeting;

  /** What this one has been mapped or gathered from, whose codec is inside its own. */
  private @Nullable ProtocolRules<?, ?> base;

  public ProtocolRules(Supplier<? extends Codec<In, Out>> codecs, Order order) {
    this.codecs = requireNonNull(codecs, "codecs");
    this.order = order;
  }

  public static <In, Out> ProtocolRules<In, Out> from(Protocol<In, Out> protocol) {
    return (ProtocolRules<In, Out>) requireNonNull(protocol, "protocol");
  }

  @Override
  public Codec<In, Out> newCodec() {
    Codec<In, Out> codec = codecs.get();
    if (order != Order.ONE_AT_A_TIME && codec instanceof StreamingCodec) {
      throw new IllegalStateException(
          "a StreamingCodec needs a protocol with one request at a time");
    }
    return codec;
  }

  @Override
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

  @Override
  public Protocol<In, Out> pipelined() {
    if (order == Order.MULTIPLEXED) {
      throw new IllegalStateException("a multiplexed protocol has no order to pipeline in");
    }
    return with(copy -> copy.order = Order.PIPELINED);
  }

  @Override
  public Protocol<In, Out> idempotentIf(Predicate<? super Out> test) {
    return with(copy -> copy.idempotent = requireNonNull(test, "test"));
  }

  @Override
  public Protocol<In, Out> lastIf(Predicate<? super In> test) {
    return with(copy -> copy.last = requireNonNull(test, "test"));
  }

  @Override
  public Protocol<In, Out> pushIf(Predicate<? super In> test) {
    return with(copy -> copy.push = requireNonNull(test, "test"));
  }

  @Override
  public Protocol<In, Out> mayTakeOverIf(Predicate<? super In> test) {
    return with(copy -> copy.mayTakeOver = requireNonNull(test, "test"));
  }

  @Override
  public Protocol<In, Out> withLogin(Login<In, Out> steps) {
    return with(copy -> copy.login = requireNonNull(steps, "steps"));
  }

  @Override
  public Protocol<In, Out> withGreeting(Out message) {
    return with(copy -> copy.greeting = Messages.take(message));
  }

  @Override
  public <I, O> Protocol<I, O> map(
      Function<? super In, ? extends I> arriving, Function<? super O, ? extends Out> leaving) {
    requireNonNull(arriving, "arriving");
    requireNonNull(leaving, "leaving");
    return adapted(
        () -> new AdaptedCodec.Mapped<In, Out, I, O>(this, arriving, leaving),
        request -> idempotent.test(leaving.apply(request)));
  }

  @Override
  public Protocol<List<In>, Out> gatheredUntil(Predicate<? super In> isLast, int maxBytes) {
    requireNonNull(isLast, "isLast");
    Checks.atLeast(1, maxBytes, "maxBytes");
    return adapted(() -> new AdaptedCodec.Gathered<>(this, isLast, maxBytes), idempotent);
  }

  /** See {@link Protocols#withIds}. */
  public Protocol<In, Out> withIds() {
    if (base != null) {
      throw new IllegalArgumentException("give a protocol its ids before it is mapped or gathered");
    }
    return with(
        copy -> {
          copy.codecs = () -> new IdCodec<>(newCodec());
          copy.order = Order.MULTIPLEXED;
        });
  }

  private <I, O> ProtocolRules<I, O> adapted(
      Supplier<Codec<I, O>> adapters, Predicate<? super O> repeatable) {
    ProtocolRules<I, O> adapted = new ProtocolRules<>(adapters, order);
    adapted.base = this;
    adapted.idempotent = repeatable;
    return adapted;
  }

  private ProtocolRules<In, Out> with(Consumer<ProtocolRules<In, Out>> change) {
    ProtocolRules<In, Out> copy = new ProtocolRules<>(codecs, order);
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

  public boolean isPush(Codec<In, Out> codec, In message) {
    return (isMultiplexed() && decodedId(codec) == MultiplexedCodec.PUSH_ID)
        || (push != null && push.test(message))
        || (codec instanceof AdaptedCodec<?, ?, ?, ?> adapted && adapted.pushed);
  }

  public boolean isLast(Codec<In, Out> codec, In message) {
    return last.test(message)
        || (codec instanceof AdaptedCodec<?, ?, ?, ?> adapted && adapted.last);
  }

  public boolean mayTakeOver(Codec<In, Out> codec, In message) {
    return mayTakeOver.test(message)
        || (codec instanceof AdaptedCodec<?, ?, ?, ?> adapted && adapted.mayTakeOver);
  }

  /** Returns false if there is none. */
  public boolean writeGreeting(Codec<In, Out> codec, Output output) throws Exception {
    return writeIfAny(codec, greeting, output)
        || (codec instanceof AdaptedCodec<?, ?, ?, ?> adapted && adapted.writeGreeting(output));
  }

  /** Returns false if there is none. */
  public boolean writePrompt(Codec<In, Out> codec, Output output) throws Exception {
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

  /** Returns what a client does first on a new connection, if anything. */
  public @Nullable BoundLogin<?, ?> loginFor(Codec<In, Out> codec) {
    if (login != null) {
      return new BoundLogin<>(login, this, codec);
    }
    BoundLogin<?, ?> ofBase =
        codec instanceof AdaptedCodec<?, ?, ?, ?> adapted ? adapted.login() : null;
    // A greeting that nothing else would take must not pass for the first reply.
    return ofBase == null && greeting != null && !expectsPushes()
        ? new BoundLogin<>(Login.Conversation::receive, this, codec)
        : ofBase;
  }

  public boolean isIdempotent(Out request) {
    return idempotent.test(request);
  }

  public boolean isOneAtATime() {
    return order == Order.ONE_AT_A_TIME;
  }

  public boolean expectsPushes() {
    return push != null || isMultiplexed() || (base != null && base.expectsPushes());
  }

  public boolean isMultiplexed() {
    return order == Order.MULTIPLEXED;
  }

  /** Returns how many requests a connection may have, given the setting for many. */
  public int depth(int maxPerConnection) {
    return isOneAtATime() ? 1 : maxPerConnection;
  }

  public int decodedId(Codec<In, Out> codec) {
    return isMultiplexed() ? ((MultiplexedCodec<In, Out>) codec).decodedId() : 0;
  }

  public void encode(Codec<In, Out> codec, int id, Out message, Output output) throws Exception {
    if (isMultiplexed()) {
      ((MultiplexedCodec<In, Out>) codec).encode(id, message, output);
    } else {
      codec.encode(message, output);
    }
  }
}
