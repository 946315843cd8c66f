/* The last step, on real registers: drops moves that do nothing and arms that are empty, merges moves between the same
 * two registers, and gives constants their places. */
#include "back/vec4/program.h"

/* How far back a move looks for one to join. */
enum { FURTHEST_MOVE = 12 };

static bool same_register(Lane a, Lane b) {
    return same_kind(a, b) && (a.index == b.index || a.file == FILE_IMMEDIATE);
}

/* A relative index may reach any temporary, and depends on the address register. */
static bool may_overlap(Lane written, Lane other) {
    if (written.file == FILE_ADDRESS)
        return other.modifiers & MODIFIERS_RELATIVE;
    return written.file == other.file && written.channel == other.channel &&
           (written.index == other.index || (written.modifiers | other.modifiers) & MODIFIER_RELATIVE);
}

static bool writes_any(const Instruction *writer, const Operand *operand) {
    FOR_EACH_LANE (written, &writer->result) {
        FOR_EACH_LANE (lane, operand) {
            if (may_overlap(*written, *lane))
                return true;
        }
    }
    return false;
}

static bool reads_result(const Instruction *reader, const Instruction *writer) {
    FOR_RANGE (index, info_of(reader)->sources) {
        if (writes_any(writer, &reader->sources[index]))
            return true;
    }
    return false;
}

static bool is_plain_move(const Instruction *instruction) {
    return instruction->opcode == VEC4_MOV && !instruction->saturate;
}

static bool join_earlier_move(Instruction *code, uint32_t count, const Instruction *move) {
    for (uint32_t back = 1; back <= MIN(count, (uint32_t)FURTHEST_MOVE); back++) {
        Instruction *other = &code[count - back];
        if (info_of(other)->shape == SHAPE_CONTROL || reads_result(move, other) || writes_any(other, &move->result))
            return false;
        if (is_plain_move(other) && same_register(first_lane(&other->result), first_lane(&move->result)) &&
            same_register(first_lane(&other->sources[0]), first_lane(&move->sources[0]))) {
            FOR_EACH_LANE (lane, &move->result)
                put_lane(other, lane->channel, *lane, move, lane->channel);
            return true;
        }
        if (reads_result(other, move))
            return false;
    }
    return false;
}

static void pool_constants(Vec4Program *program, Operand *source) {
    uint32_t bits[4], count = 0;
    uint8_t channels[4];
    FOR_EACH_LANE (lane, source)
        bits[count++] = lane->index;
    uint32_t index = pool_immediates(&program->parameters, bits, count, channels);
    count = 0;
    FOR_EACH_LANE (lane, source)
        *lane = (Lane){index, FILE_IMMEDIATE, channels[count++]};
}

static void pool_offset(Vec4Program *program, Instruction *instruction) {
    uint32_t bits[3];
    FOR_RANGE (index, 3)
        bits[index] = (uint32_t)(int32_t)instruction->offset[index];
    instruction->offset_register = pool_immediates(&program->parameters, bits, 3, (uint8_t *)instruction->offset);
}

void tidy_moves(Vec4Program *program) {
    Instruction *code = program->code.items;
    uint32_t count = 0;
    FOR_EACH (Instruction, instruction, &program->code) {
        if (is_plain_move(instruction)) {
            FOR_EACH_LANE (lane, &instruction->result) {
                if (same_lane(*lane, instruction->sources[0].lanes[lane->channel]))
                    drop_lane(instruction, lane->channel);
            }
        }
        if (instruction->opcode == VEC4_NOP ||
            (is_plain_move(instruction) && join_earlier_move(code, count, instruction)))
            continue;
        if (instruction->opcode == VEC4_ENDIF && code[count - 1].opcode == VEC4_ELSE)
            count--;
        if (instruction->opcode == VEC4_ENDIF && code[count - 1].opcode == VEC4_UIF)
            count--;
        else
            code[count++] = *instruction;
    }
    program->code.count = count;

    FOR_EACH (Instruction, instruction, &program->code) {
        FOR_RANGE (index, info_of(instruction)->sources) {
            if (first_lane(&instruction->sources[index]).file == FILE_IMMEDIATE)
                pool_constants(program, &instruction->sources[index]);
        }
        if (instruction->has_offset)
            pool_offset(program, instruction);
    }
}
