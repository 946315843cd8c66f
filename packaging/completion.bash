# Bash completion for swizzle. The options come from its --help.
_swizzle() {
    local word=${COMP_WORDS[COMP_CWORD]} choices
    case ${COMP_WORDS[COMP_CWORD - 1]} in
    --target)
        choices="$(echo vulkan1.{0..4} opengl glsl{,120,130,140,150,330} glsl4{0..6}0 essl{100,300,310,320})"
        choices+=" tgsi arb r600 r700 gx2"
        ;;
    --dialect) choices="vulkan opengl" ;;
    --stage) choices="vert tesc tese geom frag comp task mesh rgen rint rahit rchit rmiss rcall" ;;
    --diagnostics) choices="text json" ;;
    --dump) choices="ir cfg vec4" ;;
    *)
        if [ "$COMP_CWORD" = 1 ]; then
            choices="check compile link reflect build disasm render --help --version"
        elif [[ $word == -* ]]; then
            choices=$("$1" --help | grep '^  -' | cut -c-36 | grep -oE ' --?[A-Za-z][-A-Za-z0-9]*')
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _swizzle swizzle
