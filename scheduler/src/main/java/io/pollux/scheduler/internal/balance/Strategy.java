package io.pollux.scheduler.internal.balance;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A way to choose among the members that are serving. It knows nothing of their health.
 *
 * @param <K> what users know a member by
 * @param <Q> the requests
 */
public final class Strategy<K, Q> {
  enum Kind {
    LEAST_LOAD,
    ROUND_ROBIN,
    HASH,
    CUSTOM
  }

  final Kind kind;
  final Function<? super Q, @Nullable String> key;
  final BiFunction<? super Q, List<K>, K> chooser;

  private Strategy(
      Kind kind,
      Function<? super Q, @Nullable String> key,
      BiFunction<? super Q, List<K>, K> chooser) {
    this.kind = kind;
    this.key = key;
    this.chooser = chooser;
  }

  public static <K, Q> Strategy<K, Q> leastLoad() {
    return new Strategy<>(Kind.LEAST_LOAD, _ -> null, (_, keys) -> keys.getFirst());
  }

  public static <K, Q> Strategy<K, Q> roundRobin() {
    return new Strategy<>(Kind.ROUND_ROBIN, _ -> null, (_, keys) -> keys.getFirst());
  }

  public static <K, Q> Strategy<K, Q> hash(Function<? super Q, @Nullable String> key) {
    return new Strategy<>(Kind.HASH, key, (_, keys) -> keys.getFirst());
  }

  public static <K, Q> Strategy<K, Q> custom(BiFunction<? super Q, List<K>, K> chooser) {
    return new Strategy<>(Kind.CUSTOM, _ -> null, chooser);
  }
}
