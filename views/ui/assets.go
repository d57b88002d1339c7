package ui

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"strings"
	"sync"
)

// AssetPrefix begins the path of everything that ServeAsset serves.
const AssetPrefix = "/assets/"

//go:embed assets
var assets embed.FS

// One fingerprint covers every file, so the style sheet can name its fonts by relative paths.
var fingerprint = sync.OnceValue(func() string {
	sum := sha256.New()
	// Reading embedded files cannot fail.
	_ = fs.WalkDir(assets, ".", func(name string, _ fs.DirEntry, _ error) error {
		content, _ := assets.ReadFile(name)
		sum.Write(content)
		return nil
	})
	return hex.EncodeToString(sum.Sum(nil)[:6])
})

func assetURL(name string) string { return AssetPrefix + fingerprint() + "/" + name }

// ServeAsset serves the style sheet, script, fonts and favicon. Browsers may keep them for good
// under this build's fingerprint; under another build's they are served but not kept.
func ServeAsset(w http.ResponseWriter, r *http.Request) {
	version, name, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, AssetPrefix), "/")
	if info, err := fs.Stat(assets, "assets/"+name); err != nil || info.IsDir() {
		http.NotFound(w, r)
		return
	}
	if version == fingerprint() {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, assets, "assets/"+name)
}
