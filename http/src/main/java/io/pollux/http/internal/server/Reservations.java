package io.pollux.http.internal.server;

import io.pollux.http.Reservation;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** The open reservations of one exchange, which end with it. It lives on the exchange's loop. */
final class Reservations {
  private final Map<Reservation, BooleanSupplier> open = new HashMap<>();

  void add(Reservation reservation, BooleanSupplier isClosed) {
    open.values().removeIf(BooleanSupplier::getAsBoolean);
    open.put(reservation, isClosed);
  }

  void close() {
    open.keySet().forEach(Reservation::close);
  }
}
