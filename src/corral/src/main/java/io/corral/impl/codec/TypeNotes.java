package io.corral.impl.codec;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.ByteBuffer;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Currency;
import java.util.Date;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * What JSON cannot say where the declared type does not either: that this 5 in a {@code Map<String,
 * Object>} was a {@code Long}, or that {@code Date} a {@code Timestamp}. Notes are kept beside the
 * JSON, so clients never see them.
 *
 * <p>A note is an i32, the offset of a value in the JSON, and a u8, the position of its type in a
 * fixed list. They are in order of offset. An instance serves one reading.
 */
final class TypeNotes {
  static final int NOTE_BYTES = Integer.BYTES + 1;
  static final int NONE = -1;

  /** The code of {@code Void}, for a null where Jackson would make an empty object. */
  static final int NULL = 0;

  /** Stored data holds these positions, so add only at the end. The last that fits is taken. */
  private static final List<Class<?>> TYPES =
      List.of(
          Void.class,
          Long.class,
          Short.class,
          Byte.class,
          Float.class,
          Character.class,
          BigDecimal.class,
          BigInteger.class,
          UUID.class,
          URI.class,
          Locale.class,
          Currency.class,
          Instant.class,
          LocalDate.class,
          LocalTime.class,
          LocalDateTime.class,
          OffsetTime.class,
          OffsetDateTime.class,
          ZonedDateTime.class,
          Duration.class,
          Period.class,
          Year.class,
          YearMonth.class,
          MonthDay.class,
          Month.class,
          DayOfWeek.class,
          ZoneId.class,
          Date.class,
          java.sql.Date.class,
          Time.class,
          Timestamp.class,
          StringBuilder.class,
          byte[].class,
          int[].class,
          long[].class,
          float[].class,
          double[].class,
          Object[].class,
          String[].class,
          Integer[].class,
          Long[].class,
          Buffer.class,
          JsonObject.class,
          JsonArray.class,
          ObjectNode.class,
          ArrayNode.class,
          Set.class,
          SortedSet.class,
          ConcurrentSkipListSet.class,
          LinkedList.class,
          ArrayDeque.class,
          PriorityQueue.class,
          CopyOnWriteArrayList.class,
          SortedMap.class,
          ConcurrentHashMap.class,
          ConcurrentSkipListMap.class,
          Double.class,
          Object.class);

  private static final ClassValue<Integer> CODES =
      new ClassValue<>() {
        @Override
        protected Integer computeValue(Class<?> type) {
          int code = TYPES.size() - 1;
          while (code > NONE && !fits(TYPES.get(code), type)) {
            code--;
          }
          return code;
        }
      };

  private final ByteBuffer notes;
  private final BitSet used = new BitSet();

  TypeNotes(ByteBuffer notes) {
    this.notes = notes;
  }

  /** {@link #NONE} for a class that no note can name. */
  static int codeOf(Class<?> type) {
    return CODES.get(type);
  }

  /** A plain {@code Object}, as is used for a lock, stands for itself alone. */
  private static boolean fits(Class<?> listed, Class<?> type) {
    return listed == Object.class ? type == Object.class : listed.isAssignableFrom(type);
  }

  /** Whether a place of this declared type can hold more than one that notes tell apart. */
  static boolean leavesOpen(Class<?> declared) {
    return TYPES.stream().anyMatch(type -> type != declared && declared.isAssignableFrom(type));
  }

  /** The number of the note for that offset, or {@link #NONE}. */
  int find(long offset) {
    int low = 0;
    int high = notes.limit() / NOTE_BYTES - 1;
    while (low <= high) {
      int middle = (low + high) >>> 1;
      int found = notes.getInt(middle * NOTE_BYTES);
      if (found == offset) {
        return middle;
      } else if (found < offset) {
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
    return NONE;
  }

  @Nullable Class<?> typeOf(int note) {
    return note == NONE ? null : TYPES.get(notes.get(note * NOTE_BYTES + Integer.BYTES));
  }

  void markUsed(int note) {
    used.set(note);
  }

  /** Those that made a difference to this reading. The others need not be stored. */
  byte[] used() {
    byte[] kept = new byte[used.cardinality() * NOTE_BYTES];
    int end = 0;
    for (int note = used.nextSetBit(0); note >= 0; note = used.nextSetBit(note + 1)) {
      notes.get(note * NOTE_BYTES, kept, end, NOTE_BYTES);
      end += NOTE_BYTES;
    }
    return kept;
  }
}
