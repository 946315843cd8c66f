/* A linear scan over channels. The components of one request may start at different times, so each channel keeps its
 * few bookings that are not over yet, and a short life fits in the gap before a later one. */
#include "back/common/registers.h"

/* A request tries every register only while there are few. Past that it tries those that have just had a channel
 * freed, and the newest, which keeps the scan linear. */
enum { BOOKINGS = 4, SEARCH_WINDOW = 128 };

typedef struct Calendar {
    LiveRange bookings[BOOKINGS];
    uint32_t count;
} Calendar;

typedef struct Register {
    /* Each channel is known to be booked from now until then. Most requests need look no further. */
    uint32_t busy_until[4];
    Calendar channels[4];
} Register;

typedef struct Release {
    uint32_t index, next;
} Release;

typedef struct Allocator {
    Arena *arena;
    Array(Register) registers;
    uint32_t now, times;
    Array(Release) releases;
    uint32_t *first_release; /* by time: a list of the registers that have a channel freed then, numbered from 1 */
    WordArray released;
} Allocator;

/* A value that nothing reads still needs its channel when it is written. */
static LiveRange occupied(LiveRange range) {
    return (LiveRange){range.start, MAX(range.end, range.start + 1)};
}

static bool is_free(const Calendar *calendar, LiveRange range) {
    FOR_RANGE (index, calendar->count) {
        if (calendar->bookings[index].start < range.end && range.start < calendar->bookings[index].end)
            return false;
    }
    return true;
}

static void book(Calendar *calendar, LiveRange range, uint32_t now) {
    uint32_t kept = 0;
    FOR_RANGE (index, calendar->count) {
        if (calendar->bookings[index].end > now)
            calendar->bookings[kept++] = calendar->bookings[index];
    }
    if (kept == BOOKINGS) {
        LiveRange last = calendar->bookings[--kept];
        range = (LiveRange){MIN(last.start, range.start), MAX(last.end, range.end)};
    }
    calendar->bookings[kept] = range;
    calendar->count = kept + 1;
}

static bool match_channels(RegisterRequest *request, const unsigned *options, unsigned component, unsigned taken) {
    if (component == request->count)
        return true;
    FOR_RANGE (channel, 4) {
        if ((options[component] & ~taken) >> channel & 1 &&
            match_channels(request, options, component + 1, taken | 1u << channel)) {
            request->channels[component] = channel;
            return true;
        }
    }
    return false;
}

/* Registers past the last one in use are free. */
static bool fits(const Allocator *allocator, RegisterRequest *request, uint32_t first) {
    unsigned options[4], all_options = 0;
    uint32_t end = MIN(first + MAX(request->length, 1u), allocator->registers.count);
    FOR_RANGE (component, request->count) {
        LiveRange range = occupied(request->ranges[component]);
        options[component] = request->allowed[component];
        for (uint32_t index = first; index < end; index++) {
            FOR_RANGE (channel, 4) {
                if (!is_free(&allocator->registers.items[index].channels[channel], range))
                    options[component] &= ~(1u << channel);
            }
            if (!options[component])
                return false;
        }
        all_options |= options[component];
    }
    return __builtin_popcount(all_options) >= request->count && match_channels(request, options, 0, 0);
}

static bool may_have_room(const Register *candidate, uint32_t components, uint32_t last_start) {
    uint32_t room = 0;
    FOR_RANGE (channel, 4)
        room += candidate->busy_until[channel] <= last_start;
    return room >= components;
}

static void note_busy_channels(Register *candidate, uint32_t now) {
    FOR_RANGE (channel, 4) {
        const Calendar *calendar = &candidate->channels[channel];
        FOR_RANGE (index, calendar->count) {
            if (calendar->bookings[index].start <= now)
                candidate->busy_until[channel] = MAX(candidate->busy_until[channel], calendar->bookings[index].end);
        }
    }
}

static void search(Allocator *allocator, RegisterRequest *request) {
    uint32_t used = allocator->registers.count;
    if (!request->fixed) {
        while (used > SEARCH_WINDOW && allocator->released.count) {
            request->index = array_pop(&allocator->released);
            if (fits(allocator, request, request->index))
                return;
        }
        request->index = used > SEARCH_WINDOW ? used - SEARCH_WINDOW : 0;
    }
    uint32_t last_start = 0;
    FOR_RANGE (component, request->count)
        last_start = MAX(last_start, request->ranges[component].start);
    for (; request->index < used; request->index++) {
        Register *candidate = &allocator->registers.items[request->index];
        if (may_have_room(candidate, request->count, last_start)) {
            if (fits(allocator, request, request->index))
                return;
            note_busy_channels(candidate, allocator->now);
        }
        assert(!request->fixed);
    }
    /* A new register: this only chooses the channels. */
    fits(allocator, request, request->index);
}

static void place(Allocator *allocator, RegisterRequest *request) {
    search(allocator, request);
    FOR_RANGE (component, request->count) {
        uint32_t time = occupied(request->ranges[component]).end + 1;
        if (time < allocator->times) {
            array_push(allocator->arena, &allocator->releases,
                       (Release){request->index, allocator->first_release[time]});
            allocator->first_release[time] = allocator->releases.count;
        }
    }
    uint32_t end = request->index + MAX(request->length, 1u);
    while (allocator->registers.count < end)
        array_push(allocator->arena, &allocator->registers, (Register){0});
    for (uint32_t index = request->index; index < end; index++) {
        FOR_RANGE (component, request->count)
            book(&allocator->registers.items[index].channels[request->channels[component]],
                 occupied(request->ranges[component]), allocator->now);
    }
}

static uint32_t start_of(const RegisterRequest *request) {
    uint32_t start = request->fixed || !request->count ? 0 : UINT32_MAX;
    FOR_RANGE (component, request->count)
        start = MIN(start, request->ranges[component].start + 1);
    return start;
}

uint32_t allocate_registers(Arena *scratch, RegisterRequest *requests, uint32_t count) {
    /* A list of requests for each time, numbered from 1, in their order. */
    uint32_t times = 0;
    FOR_RANGE (index, count)
        times = MAX(times, start_of(&requests[index]) + 1);
    uint32_t *first = NEW_ARRAY(scratch, uint32_t, times), *next = NEW_UNINITIALIZED(scratch, uint32_t, count);
    for (uint32_t index = count; index--;) {
        if (!requests[index].count)
            continue;
        uint32_t *head = &first[start_of(&requests[index])];
        next[index] = *head;
        *head = index + 1;
    }

    Allocator allocator = {scratch, .times = times, .first_release = NEW_ARRAY(scratch, uint32_t, times)};
    FOR_RANGE (time, times) {
        allocator.now = time ? time - 1 : 0;
        for (uint32_t entry = allocator.first_release[time]; entry; entry = allocator.releases.items[entry - 1].next)
            array_push(scratch, &allocator.released, allocator.releases.items[entry - 1].index);
        for (uint32_t entry = first[time]; entry; entry = next[entry - 1])
            place(&allocator, &requests[entry - 1]);
    }
    return allocator.registers.count;
}
