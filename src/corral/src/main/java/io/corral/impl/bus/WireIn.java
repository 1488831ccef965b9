package io.corral.impl.bus;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.Mode;
import io.corral.impl.changes.StreamState;
import io.corral.impl.coherence.Records;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.election.Leader;
import io.corral.impl.election.Petition;
import io.corral.impl.mode.ModeTable;
import io.corral.impl.value.CacheKey;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Reads what {@link WireOut} has written, and throws if the bytes are anything else. */
record WireIn(ByteBuffer buffer) {
  long number() {
    return buffer.getLong();
  }

  boolean flag() {
    return number() != 0;
  }

  Errand errand() {
    return new Errand(Errand.Verb.valueOf(text()), text(), (int) number(), each(this::text));
  }

  Parcel.Label label() {
    return new Parcel.Label(text(), text(), number(), flag());
  }

  Stamp stamp() {
    return new Stamp(number(), number());
  }

  Records records() {
    return new Records(stamp(), numbers(), numbers());
  }

  CacheKey key() {
    return new CacheKey(text(), (int) number(), text());
  }

  Petition petition() {
    long kind = number();
    if (kind == WireOut.ELECT) {
      return new Petition.Elect(number(), number(), number(), number());
    }
    if (kind == WireOut.RELEASE) {
      return new Petition.Release(number(), number(), number());
    }
    throw Wire.unknownFormat();
  }

  List<Leader> leaders() {
    List<Leader> leaders = each(() -> new Leader(number(), number(), number(), 0));
    if (buffer.hasRemaining()) {
      leaders.replaceAll(one -> new Leader(one.node(), one.ticket(), one.cooldown(), number()));
    }
    return leaders;
  }

  Map<String, String> notes() {
    Map<String, String> notes = new HashMap<>();
    while (buffer.hasRemaining()) {
      notes.put(text(), text());
    }
    return notes;
  }

  ModeTable modes() {
    Map<String, ModeTable.Setting> byCache = new HashMap<>();
    for (int left = length(1); left > 0; left--) {
      String cache = text();
      long counter = number();
      long node = number();
      String name = text();
      // A mode of a later release is passed over, and the other caches' settings still spread.
      for (Mode mode : Mode.values()) {
        if (mode.name().equals(name)) {
          byCache.put(cache, new ModeTable.Setting(counter, node, mode));
        }
      }
    }
    return new ModeTable(byCache);
  }

  StreamState stream() {
    StreamState report = StreamState.parse(text(), text());
    if (report == null) {
      throw Wire.unknownFormat();
    }
    return report;
  }

  <T> List<T> each(Supplier<T> reader) {
    List<T> items = new ArrayList<>();
    for (int left = length(1); left > 0; left--) {
      items.add(reader.get());
    }
    return items;
  }

  long[] numbers() {
    long[] numbers = new long[length(Long.BYTES)];
    Arrays.setAll(numbers, i -> number());
    return numbers;
  }

  byte[] bytes() {
    byte[] bytes = new byte[length(1)];
    buffer.get(bytes);
    return bytes;
  }

  String text() {
    return new String(bytes(), UTF_8);
  }

  private int length(int itemBytes) {
    int length = buffer.getInt();
    if (length < 0 || length > buffer.remaining() / itemBytes) {
      throw new BufferUnderflowException();
    }
    return length;
  }
}
