/* Compiles and links OpenGL programs with the Mesa driver that the environment chooses. Nothing is drawn.
 * A job: the program's vertex and fragment files, and --separable for a lone stage. */
#include "timer.h"

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const bool engine_wants_files = true;

/* The current context is all the state. A desktop one takes ES shaders too. */
Engine *engine_open(char **arguments) {
    (void)arguments;
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    eglInitialize(display, NULL, NULL);
    eglBindAPI(EGL_OPENGL_API);
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL);
    if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context)) {
        fputs("cannot make an OpenGL context\n", stderr);
        exit(2);
    }
    return NULL;
}

Outcome engine_run(Engine *engine, const Job *job) {
    (void)engine;
    GLuint program = glCreateProgram();
    for (const File *file = job->files; file < job->files + job->file_count; file++) {
        GLuint shader =
            glCreateShader(strcmp(strrchr(file->name, '.'), ".vert") == 0 ? GL_VERTEX_SHADER : GL_FRAGMENT_SHADER);
        glShaderSource(shader, 1, (const char *const *)&file->text, NULL);
        glCompileShader(shader);
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
    glProgramParameteri(program, GL_PROGRAM_SEPARABLE, job_has(job, "--separable"));
    glLinkProgram(program);
    GLint linked;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    glDeleteProgram(program);
    return (Outcome){.bytes = linked ? 0 : -1};
}
