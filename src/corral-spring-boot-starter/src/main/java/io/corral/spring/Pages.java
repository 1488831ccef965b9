package io.corral.spring;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageImpl;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.Slice;
import org.springframework.data.domain.SliceImpl;
import org.springframework.data.domain.Sort;

/** Spring Data's {@code Page} and {@code Slice}, which are interfaces, as records. */
final class Pages {
  private static final int UNPAGED = -1;
  private static final long NO_TOTAL = -1;

  private record SortOrder(
      String property, Sort.Direction direction, boolean ignoreCase, Sort.NullHandling nulls) {}

  /** It has a total if it was a page. */
  private record StoredPage<T>(
      List<T> content, int number, int size, List<SortOrder> sort, long total, boolean hasNext) {}

  private Pages() {}

  /** Null for any other type. */
  static @Nullable ValueForm formOf(ResolvableType declared) {
    return declared.toClass() == Page.class || declared.toClass() == Slice.class
        ? new ValueForm(
            declared,
            ResolvableType.forClassWithGenerics(StoredPage.class, declared.getGeneric(0)),
            value -> value == null ? null : store((Slice<?>) value),
            value -> value == null ? null : restore((StoredPage<?>) value))
        : null;
  }

  private static <T> StoredPage<T> store(Slice<T> slice) {
    Pageable request = slice.getPageable();
    if (request.isPaged() && request.getClass() != PageRequest.class) {
      throw new IllegalArgumentException(
          "a page of a %s cannot be cached; use a PageRequest"
              .formatted(request.getClass().getName()));
    }
    return new StoredPage<>(
        slice.getContent(),
        request.isPaged() ? request.getPageNumber() : UNPAGED,
        request.isPaged() ? request.getPageSize() : 0,
        request.getSort().stream()
            .map(
                order ->
                    new SortOrder(
                        order.getProperty(),
                        order.getDirection(),
                        order.isIgnoreCase(),
                        order.getNullHandling()))
            .toList(),
        slice instanceof Page<T> page ? page.getTotalElements() : NO_TOTAL,
        slice.hasNext());
  }

  private static <T> Slice<T> restore(StoredPage<T> page) {
    Sort sort =
        Sort.by(
            page.sort.stream()
                .map(one -> new Sort.Order(one.direction, one.property, one.ignoreCase, one.nulls))
                .toList());
    Pageable request =
        page.number == UNPAGED
            ? Pageable.unpaged(sort)
            : PageRequest.of(page.number, page.size, sort);
    return page.total == NO_TOTAL
        ? new SliceImpl<>(page.content, request, page.hasNext)
        : new PageImpl<>(page.content, request, page.total);
  }
}
