package io.pollux.scheduler.internal.codec;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.scheduler.Codec;
import io.pollux.scheduler.MultiplexedCodec;
import io.pollux.scheduler.Protocol;
import io.pollux.scheduler.StreamingCodec;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A codec whose messages are made from those of another protocol. The base protocol's rules still
 * apply to the inner messages, so this keeps their results for the last one.
 */
abstract class AdaptedCodec<I, O, In, Out> implements MultiplexedCodec<In, Out> {
  final ProtocolRules<I, O> base;
  final Codec<I, O> inner;
  boolean pushed;
  boolean last;
  boolean mayTakeOver;

  AdaptedCodec(ProtocolRules<I, O> base) {
    this.base = base;
    inner = base.newCodec();
    if (inner instanceof StreamingCodec) {
      throw new IllegalStateException(
          "the messages of a StreamingCodec cannot be mapped or gathered");
    }
  }

  final @Nullable I decodeInner(Input input) throws Exception {
    I message = inner.decode(input);
    if (message != null) {
      pushed = base.isPush(inner, message);
      last |= base.isLast(inner, message);
      mayTakeOver = base.mayTakeOver(inner, message);
    }
    return message;
  }

  final boolean writeGreeting(Output output) throws Exception {
    return base.writeGreeting(inner, output);
  }

  final boolean writePrompt(Output output) throws Exception {
    return base.writePrompt(inner, output);
  }

  final ProtocolRules.@Nullable BoundLogin<?, ?> login() {
    return base.loginFor(inner);
  }

  @Override
  public final int decodedId() {
    return base.decodedId(inner);
  }

  @Override
  public final int maxId() {
    return ((MultiplexedCodec<I, O>) inner).maxId();
  }

  /** Returns the heap that {@code codec} keeps for other messages than the one just returned. */
  static long unfinishedBytes(Codec<?, ?> codec) {
    return codec instanceof AdaptedCodec<?, ?, ?, ?> adapted
        ? unfinishedBytes(adapted.inner) + (codec instanceof Gathered<?, ?> it ? it.keptBytes : 0)
        : 0;
  }

  /** The codec of {@link Protocol#map}. */
  static final class Mapped<I, O, In, Out> extends AdaptedCodec<I, O, In, Out> {
    private final Function<? super I, ? extends In> arriving;
    private final Function<? super Out, ? extends O> leaving;

    Mapped(
        ProtocolRules<I, O> base,
        Function<? super I, ? extends In> arriving,
        Function<? super Out, ? extends O> leaving) {
      super(base);
      this.arriving = arriving;
      this.leaving = leaving;
    }

    @Override
    public @Nullable In decode(Input input) throws Exception {
      I message = decodeInner(input);
      return message == null ? null : requireNonNull(arriving.apply(message), "a mapped message");
    }

    @Override
    public void encode(int id, Out message, Output output) throws Exception {
      base.encode(inner, id, leaving.apply(message), output);
    }

    @Override
    public boolean isBetweenMessages() {
      return inner.isBetweenMessages();
    }

    @Override
    public long heapBytes(long wireBytes) {
      return inner.heapBytes(wireBytes);
    }
  }

  /** The codec of {@link Protocol#gatheredUntil}. */
  static final class Gathered<I, O> extends AdaptedCodec<I, O, List<I>, O> {
    /** What a message takes in a list, however short it is. */
    private static final int PART_BYTES = 32;

    private final Predicate<? super I> ends;
    private final int maxBytes;

    /** By id, which is zero unless the protocol is multiplexed. */
    private final Map<Integer, Parts<I>> unfinished = new HashMap<>();

    private long keptBytes;
    private long returnedBytes;

    /** Of the message that is arriving. */
    private long wireBytes;

    private static final class Parts<I> {
      final List<I> messages = new ArrayList<>();
      long wireBytes;
      long heapBytes;
    }

    Gathered(ProtocolRules<I, O> base, Predicate<? super I> ends, int maxBytes) {
      super(base);
      this.ends = ends;
      this.maxBytes = maxBytes;
    }

    @Override
    public @Nullable List<I> decode(Input input) throws Exception {
      returnedBytes = 0;
      while (true) {
        int before = input.available();
        I message = decodeInner(input);
        wireBytes += before - input.available();
        if (message == null) {
          wireBytes = inner.isBetweenMessages() && input.available() == 0 ? 0 : wireBytes;
          return null;
        }
        List<I> whole = add(message);
        if (whole != null || input.available() == 0) {
          return whole;
        }
      }
    }

    private @Nullable List<I> add(I message) throws ProtocolException {
      Parts<I> parts =
          pushed ? new Parts<>() : unfinished.computeIfAbsent(decodedId(), _ -> new Parts<>());
      long heapBytes = PART_BYTES + inner.heapBytes(wireBytes) - unfinishedBytes(inner);
      parts.messages.add(message);
      parts.wireBytes += wireBytes;
      parts.heapBytes += heapBytes;
      keptBytes += heapBytes;
      wireBytes = 0;
      MessageLimit.requireWithin(parts.wireBytes, maxBytes);
      if (!pushed && !ends.test(message)) {
        return null;
      }
      unfinished.remove(decodedId(), parts);
      keptBytes -= parts.heapBytes;
      returnedBytes = parts.heapBytes;
      return Collections.unmodifiableList(parts.messages);
    }

    @Override
    public void encode(int id, O message, Output output) throws Exception {
      base.encode(inner, id, message, output);
    }

    @Override
    public boolean isBetweenMessages() {
      return unfinished.isEmpty() && inner.isBetweenMessages();
    }

    @Override
    public long heapBytes(long ofAll) {
      return keptBytes + returnedBytes + inner.heapBytes(wireBytes);
    }
  }
}
