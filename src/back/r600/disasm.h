/* Listings, in the notation of AMD's and the Wii U's tools. Words that are not a program fail the job. */
#ifndef BACK_R600_DISASM_H
#define BACK_R600_DISASM_H

#include "back/r600/decode.h"
#include "back/r600/gsh.h"

COLD void r600_disassemble(Job *job, const R600Code *code, Text *listing);

/* Each shader's registers and tables as comments, and then its code. */
COLD void r600_disassemble_shaders(Job *job, const swz_gx2_shaders *shaders, Text *listing);

#endif
